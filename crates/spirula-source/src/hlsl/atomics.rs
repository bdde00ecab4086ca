//! Atomics and barriers.

use spirula_grammar::{Code as C, ExecutionModel as Stage, MemorySemantics as S, Scope, StorageClass};
use spirula_ir::{Local, Operand, View};

use super::Printer;
use crate::print::prelude::*;
use crate::print::{Base, Node, Precedence, Shape};

impl Printer<'_> {
    /// The passes have left only relaxed read-modify-writes, in the sign of their memory.
    pub(super) fn atomic(&mut self, local: Local) {
        let Node { op, ty, operands, .. } = Node::of(self.body, local);
        let (code, shape) = (op.code(), self.shape(ty));
        let name = match code {
            C::AtomicIAdd | C::AtomicISub | C::AtomicIIncrement | C::AtomicIDecrement => "Add",
            C::AtomicSMin | C::AtomicUMin => "Min",
            C::AtomicSMax | C::AtomicUMax => "Max",
            C::AtomicAnd => "And",
            C::AtomicOr => "Or",
            C::AtomicXor => "Xor",
            C::AtomicExchange => "Exchange",
            C::AtomicCompareExchange => "CompareExchange",
            _ => return self.refuse(format_args!("{op} on {}", self.module.type_name(ty))),
        };
        if shape.bits < 32 || shape.base == Base::Other {
            return self.refuse(format_args!("atomics on {}", self.module.type_name(ty)));
        }
        if shape.bits == 64 || shape.base == Base::Float {
            self.require(66, "atomics on floats or 64 bits");
        }
        self.open_atomic(name, operands[0], shape);
        match (code, &operands[3..]) {
            (C::AtomicIIncrement, _) => self.scalar(shape, 1, Precedence::Lowest),
            (C::AtomicIDecrement, _) => self.scalar(shape, self.module.value_mask(ty), Precedence::Lowest),
            (C::AtomicISub, &[value]) => self.construct(shape, |this| {
                this.put("-");
                this.value_signed(value, Some(false), Precedence::Postfix);
            }),
            (C::AtomicCompareExchange, &[_, value, expected]) => {
                self.commas([expected, value], |this, it| this.typed_value(it, shape))
            }
            (_, values) => self.commas(values, |this, &it| this.typed_value(it, shape)),
        }
        self.put(", ");
        self.value(local.into(), Precedence::Lowest);
        self.put(")");
        // DXC may pass a group-shared exchange's pair of results around a loop, and then reject its own output. A call
        // that changes nothing makes it take the pair apart at once.
        if code == C::AtomicCompareExchange
            && self.module.storage_class(self.type_of(operands[0])) == Some(StorageClass::Workgroup)
        {
            let old = self.spelled(|this| this.value(local.into(), Precedence::Lowest));
            self.put(&format!("; {old} = min({old}, {old})"));
        }
    }

    /// The call, up to its values.
    fn open_atomic(&mut self, name: &str, pointer: Operand, shape: Shape) {
        let address = self.byte_address(pointer);
        if let Some((buffer, _)) = address {
            self.place(buffer);
            self.put(".");
        }
        self.put("Interlocked");
        self.put(name);
        match (address, View { module: self.module, body: self.body }.made_by(pointer, C::ImageTexelPointer)) {
            (Some((_, offset)), _) => {
                self.put(match (shape.base, shape.bits) {
                    (Base::Float, _) => "Float(",
                    (_, 64) => "64(",
                    _ => "(",
                });
                self.value(offset, Precedence::Lowest);
            }
            (_, Some(&[image, coordinate, sample])) => {
                self.put("(");
                self.texel(image, coordinate, Some(sample));
            }
            _ => {
                self.put("(");
                self.place(pointer);
            }
        }
        self.put(", ");
    }

    /// The function that a barrier calls, if it needs one.
    pub(super) fn barrier(&mut self, node: Node<'_>) -> Option<&'static str> {
        let number = |index: usize| self.module.number(node.operands[index]);
        let waits = node.op.code() == C::ControlBarrier && number(0) != Some(Scope::Subgroup.0);
        let semantics = S(number(node.operands.len() - 1).unwrap_or(u32::MAX));
        let has_group = matches!(self.entry.stage, Stage::GLCompute | Stage::MeshEXT | Stage::TaskEXT);
        let device = semantics.intersects(S::UniformMemory | S::ImageMemory | S::CrossWorkgroupMemory);
        let shared = has_group && semantics.intersects(S::WorkgroupMemory | S::OutputMemory);
        Some(match (waits && has_group, shared, device) {
            (true, _, true) => "AllMemoryBarrierWithGroupSync()",
            (true, _, false) => "GroupMemoryBarrierWithGroupSync()",
            (_, true, true) => "AllMemoryBarrier()",
            (_, true, false) => "GroupMemoryBarrier()",
            (_, false, true) => "DeviceMemoryBarrier()",
            (_, false, false) => return None,
        })
    }
}
