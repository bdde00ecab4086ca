//! Loads and stores composites part by part, where a target's form of them in memory is not that of their values.

use spirula_grammar::{Code, ImageOperands as I, MemoryAccess as A, StorageClass as S};
use spirula_ir::limits::Budget;
use spirula_ir::{Error, Local, Module, Operand, Type, View};

use crate::rewrite::{Action, Operands, Rewriter, rewrite};

/// Runs the pass. `is_split` is given a pointer to a composite, and whether that is stored to.
pub fn split_accesses(module: &mut Module, is_split: impl Fn(View<'_>, Operand, bool) -> bool) -> Result<(), Error> {
    let mut splitter = Splitter::new(module, &is_split);
    let wanted = |view: View<'_>, local: Local| match view.body[local].op.code() {
        code @ (Code::Load | Code::Store) => splits(view, view.body.operands(local)[0], code == Code::Store, &is_split),
        _ => false,
    };
    rewrite(module, wanted, |rw, local| splitter.visit(rw, local))
}

type Test<'a> = dyn Fn(View<'_>, Operand, bool) -> bool + 'a;

#[inline]
fn splits(
    view: View<'_>,
    pointer: Operand,
    stores: bool,
    test: &(impl Fn(View<'_>, Operand, bool) -> bool + ?Sized),
) -> bool {
    let is_composite = |ty| view.module.is_aggregate(ty) || view.module.part_type(ty, None).is_some();
    view.module.pointee(view.type_of(pointer)).is_some_and(is_composite) && test(view, pointer, stores)
}

/// The number of a composite's parts, charged to the budget.
pub(super) fn counted_parts(module: &Module, ty: Type, budget: &mut Budget) -> Result<u32, Error> {
    let count = module.part_count(ty).ok_or_else(|| {
        Error::unsupported(format!("copying {} as a whole: its length is not fixed", module.type_name(ty)))
            .with_help("copy its elements in a loop")
    })?;
    budget.spend(4 * count as usize, "copying composites part by part").map(|()| count)
}

/// Its recursion is bounded by the depth of types.
pub(super) struct Splitter<'a> {
    is_split: &'a Test<'a>,
    pub(super) budget: Budget,
}

impl<'a> Splitter<'a> {
    pub(super) fn new(module: &Module, is_split: &'a Test<'a>) -> Self {
        Self { is_split, budget: Budget::for_size(module.size()) }
    }

    /// Splits a load or a store.
    pub(super) fn visit(&mut self, rw: &mut Rewriter<'_>, local: Local) -> Result<Action, Error> {
        match (rw.body[local].op.code(), &rw.operands(local)[..]) {
            (Code::Store, &[pointer, value, ref access @ ..]) => {
                self.store(rw, pointer, value, access).map(|()| Action::Remove)
            }
            (_, operands) => self.load(rw, operands[0], &operands[1..]).map(Action::Alias),
        }
    }

    pub(super) fn load(
        &mut self,
        rw: &mut Rewriter<'_>,
        pointer: Operand,
        access: &[Operand],
    ) -> Result<Operand, Error> {
        let untyped = || Error::unsupported("untyped pointers: a copy through one has no source form");
        let ty = rw.pointee(rw.type_of(pointer)).ok_or_else(untyped)?;
        if !splits(rw.view(), pointer, false, self.is_split) {
            return Ok(rw.load_as(ty, pointer, access));
        }
        let mut parts = Operands::new();
        for index in 0..counted_parts(rw, ty, &mut self.budget)? {
            let part = Self::part(rw, pointer, index)?;
            parts.push(self.load(rw, part, access)?);
        }
        Ok(rw.emit(Code::CompositeConstruct, ty, &parts))
    }

    pub(super) fn store(
        &mut self,
        rw: &mut Rewriter<'_>,
        target: Operand,
        value: Operand,
        access: &[Operand],
    ) -> Result<(), Error> {
        if !splits(rw.view(), target, true, self.is_split) {
            rw.store_as(target, value, access);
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

impl Rewriter<'_> {
    /// A load with these memory operands.
    pub(super) fn load_as(&mut self, ty: Type, pointer: Operand, access: &[Operand]) -> Operand {
        match access {
            [] => self.emit(Code::Load, ty, &[pointer]),
            _ => self.emit(Code::Load, ty, &[&[pointer], access].concat()),
        }
    }

    /// A store with these memory operands.
    pub(super) fn store_as(&mut self, pointer: Operand, value: Operand, access: &[Operand]) {
        match access {
            [] => self.emit(Code::Store, Type::VOID, &[pointer, value]),
            _ => self.emit(Code::Store, Type::VOID, &[&[pointer, value], access].concat()),
        };
    }
}

/// Whether some access to a buffer or an image asks for the coherence that most targets can only give a whole resource.
pub fn has_coherent_access(module: &Module) -> bool {
    const OF_POINTER: u32 = A::MakePointerAvailable.0 | A::MakePointerVisible.0 | A::Volatile.0;
    const OF_TEXEL: u32 = I::MakeTexelAvailable.0 | I::MakeTexelVisible.0 | I::VolatileTexel.0;
    module.functions.values().map(|it| View { module, body: &it.body }).any(|view| {
        view.body.order.iter().any(|&local| {
            let is_buffer = |pointer| {
                matches!(
                    module.storage_class(view.type_of(pointer)),
                    Some(S::Uniform | S::StorageBuffer | S::PhysicalStorageBuffer)
                )
            };
            let (code, count) = (view.body[local].op.code(), view.body[local].operand_count());
            // One test, which is nearly always false.
            let may_have_mask = (code == Code::Load) & (count > 1)
                | (code == Code::Store) & (count > 2)
                | matches!(code, Code::ImageRead | Code::ImageWrite);
            may_have_mask
                && match (code, view.body.operands(local)) {
                    (Code::Load, &[pointer, Operand::Literal(mask), ..])
                    | (Code::Store, &[pointer, _, Operand::Literal(mask), ..]) => {
                        mask & OF_POINTER != 0 && is_buffer(pointer)
                    }
                    (Code::ImageRead, &[_, _, Operand::Literal(mask), ..])
                    | (Code::ImageWrite, &[_, _, _, Operand::Literal(mask), ..]) => mask & OF_TEXEL != 0,
                    _ => false,
                }
        })
    })
}
