//! What the shader does with each global.

use smallvec::{SmallVec, smallvec};
use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::{Body, Global, Local, Module, Op, OpSet, Operand};

/// What the shader does with one global.
#[derive(Clone, Copy, Default)]
pub(super) struct Use {
    /// A bit for each of the first parts that it reaches; none if it does not mention the global.
    pub(super) parts: u32,
    pub(super) is_written: bool,
    /// Only for a storage image.
    pub(super) is_read: bool,
}

#[derive(Default)]
pub(super) struct Usage {
    ops: OpSet,
    pub(super) discards: bool,
    globals: SmallVec<[Use; 16]>,
}

/// These only compute, and WGSL refuses them on a pointer.
static ON_VALUES: OpSet =
    OpSet::of(&[]).with_range(C::VectorExtractDynamic, C::CompositeInsert).with_range(C::ConvertFToU, C::BitCount);

impl Usage {
    pub(super) fn new(module: &Module) -> Self {
        let mut usage = Self { globals: smallvec![Use::default(); module.globals.len()], ..Self::default() };
        for body in module.functions.values().map(|it| &it.body) {
            usage.ops = usage.ops.with(body.ops());
            body.order
                .iter()
                .filter(|&&it| !ON_VALUES.has_common(body[it].op.code()))
                .for_each(|&local| usage.visit(module, body, local));
        }
        usage
    }

    /// Whether the shader may have one of these operations.
    #[inline]
    pub(super) fn may_have(&self, codes: &[C]) -> bool {
        codes.iter().any(|&code| self.ops.may_hold(code.into()))
    }

    pub(super) fn may_have_barriers(&self) -> bool {
        self.may_have(&[C::ControlBarrier, C::MemoryBarrier])
    }

    /// A global that a later pass has added counts as unused.
    #[inline]
    pub(super) fn of(&self, global: Global) -> Use {
        self.globals.get(global.index()).copied().unwrap_or_default()
    }

    pub(super) fn note_write(&mut self, global: Global) {
        self.globals[global.index()].is_written = true;
    }

    #[inline]
    fn visit(&mut self, module: &Module, body: &Body, local: Local) {
        let (op, operands) = (body[local].op, body.operands(local));
        if let Some(&Operand::Global(global)) = operands.first() {
            let part = operands.get(1).filter(|_| op.is_access_chain()).and_then(|&it| module.number(it));
            self.globals[global.index()].parts |= part.map_or(u32::MAX, |part| 1 << part.min(31));
        }
        let written = match op {
            Op::Core(C::Store | C::CopyMemory | C::ImageWrite) => 0,
            Op::Core(C::ImageRead) => return self.with_root(body, operands[0], |it| it.is_read = true),
            Op::Core(C::Kill | C::TerminateInvocation | C::DemoteToHelperInvocation) => return self.discards = true,
            Op::Core(code) if (C::AtomicLoad..=C::AtomicXor).contains(&code) => 0,
            Op::Std(op) if matches!(op.get(), G::Modf | G::Frexp) => 1,
            _ => return,
        };
        self.with_root(body, operands[written], |it| it.is_written = true);
        // Only among these is a second operand ever a pointer.
        if let Some(&Operand::Global(global)) = operands.get(1) {
            self.globals[global.index()].parts = u32::MAX;
        }
    }

    #[inline]
    fn with_root(&mut self, body: &Body, pointer: Operand, change: impl FnOnce(&mut Use)) {
        if let Operand::Global(global) = root(body, pointer) {
            change(&mut self.globals[global.index()]);
        }
    }
}

/// The variable that a pointer leads into, or that a handle is loaded from.
#[inline]
pub(super) fn root(body: &Body, mut value: Operand) -> Operand {
    if let Some(load) = value.local().filter(|&it| body[it].op.code() == C::Load) {
        value = body.operands(load)[0];
    }
    while let Some(chain) = value.local().filter(|&it| body[it].op.is_access_chain()) {
        value = body.operands(chain)[0];
    }
    value
}
