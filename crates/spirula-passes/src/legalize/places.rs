//! Follows the pointers into a global whose storage a pass has replaced, and moves values leaf by leaf.

use std::cell::Cell;

use smallvec::SmallVec;
use spirula_grammar::Code;
use spirula_ir::limits::Budget;
use spirula_ir::{Error, Global, Local, Module, Operand, Type, View};

use super::accesses::counted_parts;
use crate::rewrite::{Action, Operands, Rewriter, rewrite_function};

/// Where the parts of some globals have gone.
pub(super) trait Mapping {
    /// What a pointer into the original stands for.
    type Place: Copy;

    /// What such memory is called in a refusal.
    const SUBJECT: &str;

    fn root(&self, global: Global) -> Option<Self::Place>;

    /// The original type.
    fn type_at(place: Self::Place) -> Type;

    fn step(&self, rw: &mut Rewriter<'_>, place: Self::Place, index: Operand) -> Result<Self::Place, Error>;

    /// A pointer to it, if it is stored as its original type.
    fn pointer(&self, rw: &Rewriter<'_>, place: Self::Place) -> Option<Operand>;

    /// Loads it, if it is a scalar that is stored as something else.
    fn load_scalar(&self, _: &mut Rewriter<'_>, _: Self::Place, _access: &[Operand]) -> Result<Option<Operand>, Error> {
        Ok(None)
    }

    /// Stores it likewise, and returns whether it has.
    fn store_scalar(
        &self,
        _: &mut Rewriter<'_>,
        _: Self::Place,
        _value: Operand,
        _access: &[Operand],
    ) -> Result<bool, Error> {
        Ok(false)
    }

    /// Rewrites another instruction whose first operand is the place, if it can.
    fn other(&self, _: &mut Rewriter<'_>, _: Local, _: Self::Place) -> Result<Option<Action>, Error> {
        Ok(None)
    }
}

/// Rewrites every access. Functions must not be passed such pointers, and copies must be split.
pub(super) fn remap(module: &mut Module, mapping: &impl Mapping) -> Result<(), Error> {
    let is_root: SmallVec<[_; 32]> = module.globals.keys().map(|it| mapping.root(it).is_some()).collect();
    let (mut budget, mut slots, mut places) = (Budget::for_size(module.size()), Vec::new(), Vec::new());
    for function in module.functions.keys() {
        places.clear();
        slots.clear();
        slots.resize(module.functions[function].body.local_count(), Cell::new(0));
        let (is_root, slots) = (&is_root[..], &slots[..]);
        let takes_place = |view: View<'_>, local: Local| {
            view.body.operands(local).iter().any(|operand| match *operand {
                Operand::Local(used) => slots.get(used.index()).is_some_and(|it| it.get() != 0),
                Operand::Global(global) => is_root[global.index()],
                _ => false,
            })
        };
        let mut access = Access { mapping, slots, places: &mut places, budget: &mut budget };
        rewrite_function(module, function, takes_place, |rewriter, local| access.visit(rewriter, local))?;
    }
    Ok(())
}

struct Access<'a, M: Mapping> {
    mapping: &'a M,
    /// For each local that has one of the `places`, its position there, counted from one.
    slots: &'a [Cell<u32>],
    places: &'a mut Vec<M::Place>,
    budget: &'a mut Budget,
}

impl<M: Mapping> Access<'_, M> {
    fn place(&self, pointer: Operand) -> Option<M::Place> {
        match pointer {
            Operand::Global(global) => self.mapping.root(global),
            _ => Some(self.places[self.slots.get(pointer.local()?.index())?.get().checked_sub(1)? as usize]),
        }
    }

    fn visit(&mut self, rw: &mut Rewriter<'_>, local: Local) -> Result<Action, Error> {
        let (op, operands) = (rw.body[local].op, rw.operands(local));
        let refusal = || Error::unsupported(format!("{op} on a pointer into {}", M::SUBJECT));
        let mut place = self.place(operands[0]).ok_or_else(refusal)?;
        match op.code() {
            Code::AccessChain | Code::InBoundsAccessChain => {
                for &index in &operands[1..] {
                    place = self.mapping.step(rw, place, index)?;
                }
                if let Some(pointer) = self.mapping.pointer(rw, place).filter(|&it| rw.type_of(it) == rw.body[local].ty)
                {
                    return Ok(Action::Alias(pointer));
                }
                self.places.push(place);
                self.slots[local.index()].set(self.places.len() as u32);
                Ok(Action::Remove)
            }
            Code::Load => self.load(rw, place, &operands[1..]).map(Action::Alias),
            Code::Store => self.store(rw, place, operands[1], &operands[2..]).map(|()| Action::Remove),
            _ => self.mapping.other(rw, local, place)?.ok_or_else(refusal),
        }
    }

    fn load(&mut self, rw: &mut Rewriter<'_>, place: M::Place, access: &[Operand]) -> Result<Operand, Error> {
        let ty = M::type_at(place);
        if let Some(pointer) = self.mapping.pointer(rw, place) {
            return Ok(rw.load_as(ty, pointer, access));
        }
        if let Some(scalar) = self.mapping.load_scalar(rw, place, access)? {
            return Ok(scalar);
        }
        let mut parts = Operands::new();
        for index in 0..counted_parts(rw, ty, self.budget)? {
            let index = rw.index(index);
            let part = self.mapping.step(rw, place, index)?;
            parts.push(self.load(rw, part, access)?);
        }
        Ok(rw.emit(Code::CompositeConstruct, ty, &parts))
    }

    fn store(
        &mut self,
        rw: &mut Rewriter<'_>,
        place: M::Place,
        value: Operand,
        access: &[Operand],
    ) -> Result<(), Error> {
        if let Some(pointer) = self.mapping.pointer(rw, place) {
            rw.store_as(pointer, value, access);
        } else if !self.mapping.store_scalar(rw, place, value, access)? {
            for index in 0..counted_parts(rw, M::type_at(place), self.budget)? {
                let (part, index) = (rw.extract(value, index), rw.index(index));
                let target = self.mapping.step(rw, place, index)?;
                self.store(rw, target, part, access)?;
            }
        }
        Ok(())
    }
}
