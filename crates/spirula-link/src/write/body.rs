//! Globals, each after what it needs, and functions.

use spirula_grammar::Code;

use super::{Progress, Writer};
use crate::debug::{INFO_NONE, is_debug_info};
use crate::error::Result;
use crate::program::{At, Id, Item, Part, Span};

impl Writer<'_> {
    fn progress(&mut self, id: Id) -> &mut Progress {
        &mut self.progress[self.program.definitions[id as usize].item as usize]
    }

    /// The global that stands for `id`, if it is kept and still to be written.
    fn unwritten(&mut self, id: Id) -> Option<Id> {
        let leader = self.kept.leader(id);
        let is_global = self.program.item(leader).is_some_and(|item| item.part == Part::Globals);
        (is_global && self.kept.is_reached(id) && *self.progress(leader) != Progress::Written).then_some(leader)
    }

    /// Keeps the order of the inputs, with two exceptions. The constants of execution modes come first, since types of
    /// any input may depend on the workgroup size. And a variable moves up to before a global that names its import.
    pub(super) fn globals(&mut self) -> Result {
        let program = self.program;
        let mut stack = Vec::new();
        let of_modes = self.kept.part(Part::Modes).flat_map(|mode| program.body(mode).ids());
        let of_modes = of_modes.chain(self.plan.sizes.iter().flat_map(|size| size.1));
        let first: Vec<_> = of_modes.filter_map(|id| self.unwritten(id)).map(|id| program.owner(id)).collect();
        for root in first.into_iter().chain(self.kept.part(Part::Globals)) {
            if *self.progress(root.id) == Progress::Fresh {
                *self.progress(root.id) = Progress::Open;
                stack.push((root, program.body(root).ids()));
            }
            while let Some((item, ids)) = stack.last_mut() {
                let item = *item;
                // What an input names before its definition may stay that way.
                let needed = ids.filter(|&id| program.position(id) < item.start).find_map(|id| self.unwritten(id));
                let Some(needed) = needed.map(|id| program.owner(id)) else {
                    self.declare_forward(item);
                    self.item(item);
                    *self.progress(item.id) = Progress::Written;
                    stack.pop();
                    continue;
                };
                if std::mem::replace(self.progress(needed.id), Progress::Open) == Progress::Open {
                    let (a, b) = (program.file(item.id), program.file(needed.id));
                    let message = format!("variables of {a} and {b} are initialized with each other's address");
                    return Err(program.error(item.id, message, "SPIR-V cannot express that: store one at run time"));
                }
                stack.push((needed, program.body(needed).ids()));
            }
        }
        Ok(())
    }

    /// Declares the forward pointers that an item is the first to name, or to define.
    fn declare_forward(&mut self, item: &Item) {
        if self.undeclared.is_empty() {
            return;
        }
        for id in self.program.body(item).ids() {
            if self.undeclared.remove(&self.kept.leader(id)) {
                let operands = [self.number(id), self.program.definition(id).word(2)];
                self.emit(Code::TypeForwardPointer, &operands);
            }
        }
    }

    /// Writes a global, a function or a graph.
    pub(super) fn item(&mut self, item: &Item) {
        match (std::mem::replace(&mut self.line, item.line), item.line) {
            (old, new) if old == new => {}
            (_, 0) => self.emit(Code::NoLine, &[]),
            (_, new) => self.copy(self.program.instruction(new)),
        }
        let body = self.program.body(item);
        if is_debug_info(item.set) {
            self.debug_info(body);
        } else if body.code() == Code::Function && !self.plan.cast_calls.is_empty() {
            self.function_with_casts(item);
        } else {
            self.copy(body);
        }
        // The end of a block ends a line.
        if item.part == Part::Definitions && body.code() == Code::Function {
            self.line = 0;
        }
    }

    fn debug_info(&mut self, body: Span<'_>) {
        let kept = self.kept;
        if !body.from(5).ids().any(|id| kept.is_gone(id)) {
            return self.copy(body);
        }
        let [void, result, set] = [1, 2, 3].map(|index| self.number(body.id(index)));
        let none = self.nones.get(&set).copied().unwrap_or_else(|| {
            let none = self.fresh();
            self.emit(Code::ExtInst, &[void, none, set, INFO_NONE]);
            *self.nones.entry(set).or_insert(none)
        });
        self.words.extend([body.word(0), void, result, set, body.word(4)]);
        let words: Vec<u32> = body.from(5).mapped(|id| if kept.is_gone(id) { none } else { self.number(id) }).collect();
        self.words.extend(words);
    }

    fn function_with_casts(&mut self, item: &Item) {
        let (kept, program, mut at) = (self.kept, self.program, item.start);
        while at < item.end {
            let instruction = program.instruction(at);
            at += instruction.words.len() as At;
            if instruction.code() != Code::FunctionCall || !self.plan.cast_calls.contains(&instruction.id(3)) {
                self.copy(instruction);
                continue;
            }
            let signature = program.definition(program.definition(kept.leader(instruction.id(3))).id(4));
            let mut call: Vec<u32> = instruction.mapped(|id| self.number(id)).collect();
            for (index, wanted) in (4..call.len()).zip(signature.from(3).ids()) {
                if kept.leader(program.definition(instruction.id(index)).id(1)) != kept.leader(wanted) {
                    let (ty, cast) = (self.number(wanted), self.fresh());
                    self.emit(Code::Bitcast, &[ty, cast, std::mem::replace(&mut call[index], cast)]);
                }
            }
            self.words.extend(call);
        }
    }
}
