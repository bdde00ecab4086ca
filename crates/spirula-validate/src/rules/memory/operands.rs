//! Memory operands: the mask that may end a load, a store or a copy, and its parameters.

use spirula_grammar::{Code, MemoryAccess as M, StorageClass as S};

use super::contents::Contents;
use crate::fault::Check;
use crate::module::{Inst, Type};

/// What an access does with the memory behind its pointers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Read,
    Write,
    Both,
}

/// A mask and its parameters. An absent one reads as `None`.
#[derive(Clone, Copy)]
pub(crate) struct Access<'a> {
    inst: Inst<'a>,
    /// Which argument the mask is.
    index: usize,
    pub mask: M,
}

impl<'a> Access<'a> {
    const WITH_PARAMETER: u32 = M::Aligned.0
        | M::MakePointerAvailable.0
        | M::MakePointerVisible.0
        | M::AliasScopeINTELMask.0
        | M::NoAliasINTELMask.0;

    #[inline]
    pub(crate) fn at(inst: Inst<'a>, index: usize) -> Self {
        Self { inst, index, mask: M(inst.arg(index)) }
    }

    /// The index of the argument after its parameters.
    pub(crate) fn end(self) -> usize {
        self.index + 1 + (self.mask.0 & Self::WITH_PARAMETER).count_ones() as usize
    }

    fn parameter(self, bit: M) -> Option<u32> {
        let before = (self.mask.0 & Self::WITH_PARAMETER & (bit.0 - 1)).count_ones() as usize;
        self.mask.contains(bit).then(|| self.inst.arg(self.index + 1 + before))
    }

    /// Checks it as the operands of an access through a pointer of this type.
    #[inline]
    pub(crate) fn check(self, direction: Direction, pointer: Type<'_>) -> Check {
        let class = pointer.storage_class();
        if self.mask == M::None && class != Some(S::PhysicalStorageBuffer) {
            return Ok(());
        }
        self.coherence(direction, class)?;
        // Of the accesses through an untyped pointer, spirv-val measures only loads.
        let is_measured = pointer.is_untyped_pointer() && self.inst.code() == Code::Load;
        self.alignment(class, if is_measured { self.inst.ty() } else { pointer.pointee() })
    }

    fn coherence(self, direction: Direction, class: Option<S>) -> Check {
        let Self { inst, mask, .. } = self;
        let is_shared = mask.contains(M::NonPrivatePointer);
        for (bit, wrong, verb) in
            [(M::MakePointerAvailable, Direction::Read, "write"), (M::MakePointerVisible, Direction::Write, "read")]
        {
            let Some(scope) = self.parameter(bit) else { continue };
            ensure!(direction != wrong, inst, "memory.operand-direction", "{bit} is only for a {verb}");
            ensure!(is_shared, inst, "memory.non-private", "{bit} needs NonPrivatePointer beside it");
            inst.memory_scope(scope)?;
        }
        match class {
            Some(S::Uniform | S::Workgroup | S::CrossWorkgroup | S::Generic | S::Image) => {}
            Some(S::StorageBuffer | S::PhysicalStorageBuffer) | None => {}
            Some(class) => ensure!(
                !is_shared,
                inst,
                "memory.non-private",
                "NonPrivatePointer needs memory that invocations share, which {class} is not"
            ),
        }
        Ok(())
    }

    fn alignment(self, class: Option<S>, value: Type<'_>) -> Check {
        const RULE: &str = "memory.alignment";
        let (inst, is_physical) = (self.inst, class == Some(S::PhysicalStorageBuffer));
        let Some(alignment) = self.parameter(M::Aligned) else {
            let rule = (RULE, "StandaloneSpirv-PhysicalStorageBuffer64-04708");
            ensure!(!is_physical, inst, rule, "an access to PhysicalStorageBuffer needs the Aligned operand");
            return Ok(());
        };
        ensure!(alignment.is_power_of_two(), inst, RULE, "the alignment must be a power of two, but is {alignment}");
        if is_physical {
            let least = if value.width() == 0 { Contents::of(value).widest } else { value.width() / 8 };
            ensure!(
                alignment >= least,
                inst,
                (RULE, "StandaloneSpirv-PhysicalStorageBuffer64-06314"),
                "the widest scalar in {value} needs an alignment of {least}, but the access has {alignment}"
            );
        }
        Ok(())
    }
}
