//! Atomics and barriers.

use spirula_grammar::{Code as C, MemorySemantics as S, Scope};
use spirula_ir::Error;

use super::memory::Place;
use super::{Inst, Lowering};
use crate::code::{Cast, Dx, Op, Space, Ty, Val};
use crate::{Stage, refusal};

/// The bits of a barrier's mode.
const WAITS: u32 = 1;
const ORDERS_DEVICE: u32 = 2;
const ORDERS_GROUP: u32 = 8;

/// The number of an operation for a resource, and for group-shared memory.
fn numbers(code: C) -> Option<(u32, u8)> {
    Some(match code {
        C::AtomicIAdd | C::AtomicISub | C::AtomicIIncrement | C::AtomicIDecrement => (0, 1),
        C::AtomicAnd => (1, 3),
        C::AtomicOr | C::AtomicLoad => (2, 5),
        C::AtomicXor => (3, 6),
        C::AtomicSMin => (4, 8),
        C::AtomicSMax => (5, 7),
        C::AtomicUMin => (6, 10),
        C::AtomicUMax => (7, 9),
        C::AtomicExchange | C::AtomicCompareExchange => (8, 0),
        _ => return None,
    })
}

impl<'b> Lowering<'b> {
    /// The passes have left only relaxed ones. A float is exchanged or loaded as its bits.
    pub(super) fn atomic(&mut self, inst: Inst<'b>) -> Result<Val<'b>, Error> {
        let (b, code, module) = (self.b, inst.op.code(), self.module);
        let lacking = || refusal(format_args!("{code} on {} in this memory", module.type_name(inst.ty)));
        let (on_resource, on_shared) = numbers(code).filter(|_| module.is_scalar(inst.ty)).ok_or_else(lacking)?;
        let own = Some(self.scalar_type(inst.ty)?).filter(|it| it.bits() >= 32).ok_or_else(lacking)?.held();
        let (ty, place) = (Ty::int(own.bits()), self.place(inst.operands[0])?);
        if own == Ty::F64 {
            return Err(lacking());
        }
        if ty == Ty::I64 {
            self.require(66, "atomics on 64 bits")?;
        }
        let (value, expected) = match (code, &inst.operands[3..]) {
            (C::AtomicIIncrement, _) => (b.constant(ty, 1), None),
            (C::AtomicIDecrement, _) => (b.constant(ty, u64::MAX), None),
            (C::AtomicISub, &[value]) => (-self.scalar(value)?, None),
            (C::AtomicCompareExchange, &[_, value, expected]) => (self.scalar(value)?, Some(self.scalar(expected)?)),
            (_, &[value]) => (self.scalar(value)?.cast(Cast::Bits, ty), None),
            _ => (b.constant(ty, 0), None),
        };
        let (declaration, handle, [x, y, z]) = match place {
            Place::Bytes(declaration, handle, offset) => {
                (declaration, handle, [offset, b.undefined(Ty::I32), b.undefined(Ty::I32)])
            }
            Place::Texel(declaration, handle, position) => (declaration, handle, position),
            Place::Variable(arrays, path) => {
                let address = self.addresses(arrays, path, true)?[0].1;
                let is_shared = b.types().space(address.ty) == Space::Group;
                return Ok(match expected {
                    _ if code == C::AtomicLoad => b.emit(Op::Load, own, &[address]),
                    _ if own.is_float() || !is_shared => return Err(lacking()),
                    None => b.emit(Op::Atomic(on_shared), ty, &[address, value]),
                    Some(expected) => {
                        let pair = b.types().structure("", &[ty, Ty::I1]);
                        b.emit(Op::CompareExchange, pair, &[address, expected, value]).extract(0)
                    }
                });
            }
            _ => return Err(lacking()),
        };
        self.check_writable(declaration)?;
        if own.is_float() && matches!(place, Place::Texel(..)) {
            self.require(66, "atomics on an image of floats")?;
        }
        self.resources[declaration].has_wide_atomics |= ty == Ty::I64;
        let old = match expected {
            Some(expected) => b.call(Dx::CompareExchange, ty, ty, &[handle, x, y, z, expected, value]),
            None => b.call(Dx::Atomic, ty, ty, &[handle, b.word(on_resource), x, y, z, value]),
        };
        Ok(old.cast(Cast::Bits, own))
    }

    /// A wave needs no waiting, and only a compute shader has a group to wait for.
    pub(super) fn barrier(&mut self, inst: Inst<'b>) -> Result<(), Error> {
        let number = |operand: Option<&_>| operand.and_then(|&it| self.module.number(it));
        let (semantics, has_group) =
            (S(number(inst.operands.last()).unwrap_or(u32::MAX)), self.task.stage == Stage::Compute);
        let waits = inst.op.code() == C::ControlBarrier && number(inst.operands.first()) != Some(Scope::Subgroup.0);
        let modes = [
            (has_group && waits, WAITS | ORDERS_GROUP),
            (has_group && semantics.intersects(S::WorkgroupMemory), ORDERS_GROUP),
            (semantics.intersects(S::UniformMemory | S::ImageMemory | S::CrossWorkgroupMemory), ORDERS_DEVICE),
        ];
        if let Some(mode) = modes.into_iter().filter(|it| it.0).map(|it| it.1).reduce(|all, mode| all | mode) {
            self.b.call(Dx::Barrier, Ty::VOID, Ty::VOID, &[self.b.word(mode)]);
        }
        Ok(())
    }

    pub(super) fn wait_for_group(&self) {
        self.b.call(Dx::Barrier, Ty::VOID, Ty::VOID, &[self.b.word(WAITS | ORDERS_GROUP)]);
    }
}
