//! Loads and stores composites part by part, where a target's form of them in memory is not that of their values.

use spirula_grammar::Code;
use spirula_ir::limits::Budget;
use spirula_ir::{Error, Local, Module, Operand, Type, View};

use super::copies::counted_parts;
use crate::rewrite::{Action, Operands, Rewriter, rewrite};

/// Runs the pass. `is_split` is given a pointer to a composite, and whether that is stored to.
pub fn split_accesses(module: &mut Module, is_split: impl Fn(View<'_>, Operand, bool) -> bool) -> Result<(), Error> {
    let mut splitter = Splitter { is_split: &is_split, budget: Budget::for_size(module.size()) };
    let wanted = |view: View<'_>, local: Local| match view.body[local].op.code() {
        code @ (Code::Load | Code::Store) => splits(view, view.body.operands(local)[0], code == Code::Store, &is_split),
        _ => false,
    };
    rewrite(module, wanted, |rw, local| match (rw.body[local].op.code(), &rw.operands(local)[..]) {
        (Code::Store, &[pointer, value, ref access @ ..]) => {
            splitter.store(rw, pointer, value, access).map(|()| Action::Remove)
        }
        (_, operands) => splitter.load(rw, operands[0], &operands[1..]).map(Action::Alias),
    })
}

#[inline]
fn splits(view: View<'_>, pointer: Operand, stores: bool, test: &impl Fn(View<'_>, Operand, bool) -> bool) -> bool {
    let is_composite = |ty| view.module.is_aggregate(ty) || view.module.part_type(ty, None).is_some();
    view.module.pointee(view.type_of(pointer)).is_some_and(is_composite) && test(view, pointer, stores)
}

/// Its recursion is bounded by the depth of types.
struct Splitter<'a, F> {
    is_split: &'a F,
    budget: Budget,
}

impl<F: Fn(View<'_>, Operand, bool) -> bool> Splitter<'_, F> {
    fn load(&mut self, rw: &mut Rewriter<'_>, pointer: Operand, access: &[Operand]) -> Result<Operand, Error> {
        let ty = rw.pointee(rw.type_of(pointer)).unwrap_or(Type::VOID);
        if !splits(rw.view(), pointer, false, self.is_split) {
            return Ok(rw.emit(Code::Load, ty, &[&[pointer], access].concat()));
        }
        let mut parts = Operands::new();
        for index in 0..counted_parts(rw, ty, &mut self.budget)? {
            let part = Self::part(rw, pointer, index)?;
            parts.push(self.load(rw, part, access)?);
        }
        Ok(rw.emit(Code::CompositeConstruct, ty, &parts))
    }

    fn store(
        &mut self,
        rw: &mut Rewriter<'_>,
        target: Operand,
        value: Operand,
        access: &[Operand],
    ) -> Result<(), Error> {
        if !splits(rw.view(), target, true, self.is_split) {
            rw.emit(Code::Store, Type::VOID, &[&[target, value], access].concat());
            return Ok(());
        }
        (0..counted_parts(rw, rw.type_of(value), &mut self.budget)?).try_for_each(|index| {
            let (place, part) = (Self::part(rw, target, index)?, rw.extract(value, index));
            self.store(rw, place, part, access)
        })
    }

    fn part(rw: &mut Rewriter<'_>, pointer: Operand, index: u32) -> Result<Operand, Error> {
        let index = rw.index(index);
        rw.step(pointer, index)
    }
}
