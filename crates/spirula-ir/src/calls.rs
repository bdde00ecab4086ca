//! The call graph.

use smallvec::{SmallVec, smallvec};

use crate::{Error, Func, Module, Operand};

impl Module {
    /// The functions that `roots` reach, each after those that it refers to. Recursion is an error.
    pub fn call_order(&self, roots: impl IntoIterator<Item = Func>) -> Result<Vec<Func>, Error> {
        #[derive(Clone, Copy, PartialEq)]
        enum State {
            New,
            Running,
            Done,
        }
        enum Step {
            /// With the word offset of the instruction that refers to the function.
            Enter(Func, u32),
            Leave(Func),
        }
        if let [only] = self.functions.values().as_slice()
            && !only.body.ops().may_meet(&crate::typing::NAME_FUNCTIONS)
        {
            return Ok(roots.into_iter().take(1).collect());
        }
        let mut states: SmallVec<[_; 16]> = smallvec![State::New; self.functions.len()];
        let (mut order, mut steps) = (Vec::new(), SmallVec::<[_; 16]>::new());
        for root in roots {
            steps.push(Step::Enter(root, 0));
            while let Some(step) = steps.pop() {
                match step {
                    Step::Enter(function, offset) if states[function.index()] == State::Running => {
                        return Err(Error::invalid("this call is recursive, which a shader cannot be").at(offset));
                    }
                    Step::Enter(function, _) if states[function.index()] == State::New => {
                        states[function.index()] = State::Running;
                        steps.push(Step::Leave(function));
                        // All at once, since the body may have left the cache when a long chain of calls returns.
                        let first = steps.len();
                        self.callees(function).for_each(|(callee, offset)| steps.push(Step::Enter(callee, offset)));
                        steps[first..].reverse();
                    }
                    Step::Enter(..) => {}
                    Step::Leave(function) => {
                        states[function.index()] = State::Done;
                        order.push(function);
                    }
                }
            }
        }
        Ok(order)
    }

    /// Removes the functions that fail the test, which nothing else may refer to. The others get new handles.
    pub fn retain_functions(&mut self, is_kept: impl Fn(Func) -> bool) {
        let functions = std::mem::take(&mut self.functions).into_iter();
        let handles: Vec<_> = functions.map(|(old, data)| is_kept(old).then(|| self.functions.push(data))).collect();
        // A list that nothing uses any longer may still name one that is gone.
        let rename = |operand| match operand {
            Operand::Function(old) => handles[old.index()].map_or(Operand::Literal(0), Operand::Function),
            other => other,
        };
        self.lists.items_mut().iter_mut().for_each(|it| *it = rename(*it));
        for body in self.functions.values_mut().map(|function| &mut function.body) {
            body.map_operands(rename);
        }
        for entry in &mut self.entry_points {
            entry.function = handles[entry.function.index()].expect("an entry point's function is kept");
        }
    }

    /// Each function that `function` calls or passes on, with the word offset of the instruction that does so.
    fn callees(&self, function: Func) -> impl Iterator<Item = (Func, u32)> {
        let body = &self.functions[function].body;
        let order = if body.ops().may_meet(&crate::typing::NAME_FUNCTIONS) { &body.order[..] } else { &[] };
        let uses = order.iter().filter(move |&&local| crate::typing::names_functions(body[local].op.code()));
        uses.flat_map(move |&local| {
            body.operands(local).iter().filter_map(move |operand| match operand {
                Operand::Function(callee) => Some((*callee, body.notes(local).offset)),
                _ => None,
            })
        })
    }
}
