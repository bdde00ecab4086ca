//! Atomics, barriers and subgroup operations.

use spirula_grammar::{
    Code as C, ExecutionModel as Stage, GroupOperation, MemorySemantics as Semantics, Scope, StorageClass,
};
use spirula_ir::{Local, Operand, Type};

use super::types::held;
use super::{Directives, Printer};
use crate::print::prelude::*;
use crate::print::{BOOL, Base, Node, Precedence, UINT};

fn atomic_name(code: C) -> Option<&'static str> {
    Some(match code {
        C::AtomicLoad => "atomicLoad",
        C::AtomicStore => "atomicStore",
        C::AtomicExchange => "atomicExchange",
        C::AtomicCompareExchange | C::AtomicCompareExchangeWeak => "atomicCompareExchangeWeak",
        C::AtomicIAdd | C::AtomicIIncrement => "atomicAdd",
        C::AtomicISub | C::AtomicIDecrement => "atomicSub",
        C::AtomicSMin | C::AtomicUMin => "atomicMin",
        C::AtomicSMax | C::AtomicUMax => "atomicMax",
        C::AtomicAnd => "atomicAnd",
        C::AtomicOr => "atomicOr",
        C::AtomicXor => "atomicXor",
        _ => return None,
    })
}

/// The function for a reduction or a scan.
fn group_name(code: C, operation: GroupOperation, is_scalar: bool) -> Option<&'static str> {
    let names: &[_] = match code {
        C::GroupNonUniformIAdd | C::GroupNonUniformFAdd => {
            &["subgroupAdd", "subgroupInclusiveAdd", "subgroupExclusiveAdd"]
        }
        C::GroupNonUniformIMul | C::GroupNonUniformFMul => {
            &["subgroupMul", "subgroupInclusiveMul", "subgroupExclusiveMul"]
        }
        C::GroupNonUniformSMin | C::GroupNonUniformUMin | C::GroupNonUniformFMin => &["subgroupMin"],
        C::GroupNonUniformSMax | C::GroupNonUniformUMax | C::GroupNonUniformFMax => &["subgroupMax"],
        C::GroupNonUniformBitwiseAnd => &["subgroupAnd"],
        C::GroupNonUniformBitwiseOr => &["subgroupOr"],
        C::GroupNonUniformBitwiseXor => &["subgroupXor"],
        C::GroupNonUniformLogicalAnd if is_scalar => &["subgroupAll"],
        C::GroupNonUniformLogicalOr if is_scalar => &["subgroupAny"],
        _ => &[],
    };
    names.get(operation.0 as usize).copied()
}

impl Printer<'_> {
    pub(super) fn atomic(&mut self, node: Node<'_>) {
        let (code, operands, pointer) = (node.op.code(), node.operands, self.type_of(node.operands[0]));
        let (Some(name), Some(ty)) = (atomic_name(code), self.module.pointee(pointer)) else {
            return self.refuse(node.op);
        };
        self.put(name);
        self.put("(&");
        self.state.usage.note_write(self.body, operands[0]);
        self.place(operands[0]);
        let class = self.module.storage_class(pointer).unwrap_or(StorageClass::Function);
        if !matches!(ty, Type::I32 | Type::U32)
            || !matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::Workgroup)
        {
            self.refuse(format_args!("atomics on {} in {class} memory", self.module.type_name(ty)));
        }
        let orders =
            Semantics::Acquire | Semantics::Release | Semantics::AcquireRelease | Semantics::SequentiallyConsistent;
        if self.module.number(operands[2]).is_none_or(|it| Semantics(it).intersects(orders)) {
            self.warn("WGSL's atomics are relaxed, so they order no other accesses");
        }
        match *operands {
            [_, _, _, _, value, comparator] => [comparator, value].into_iter().for_each(|it| self.further(it)),
            [_, _, _, value] => self.further(value),
            _ if code == C::AtomicLoad => {}
            _ => self.put(if ty == Type::I32 { ", 1i" } else { ", 1u" }),
        }
        self.put(")");
    }

    pub(super) fn further(&mut self, argument: Operand) {
        self.put(", ");
        self.value(argument, Precedence::Lowest);
    }

    /// WGSL's exchange may fail although the values are equal, and is then tried again.
    pub(super) fn compare_exchange(&mut self, local: Local) {
        let node = self.node(local);
        self.put("loop { let spirula_attempt = ");
        self.atomic(node);
        self.put("; ");
        self.value(local.into(), Precedence::Postfix);
        self.put(" = spirula_attempt.old_value; if spirula_attempt.exchanged || spirula_attempt.old_value != ");
        self.value(node.operands[node.operands.len() - 1], Precedence::Additive);
        self.put(" { break; } }");
    }

    /// Every barrier of WGSL holds the whole workgroup, which is at least what a narrower one or a fence does there.
    pub(super) fn barrier(&mut self, node: Node<'_>) {
        let &[.., scope, semantics] = node.operands else { return };
        let (Some(scope), Some(semantics)) =
            (self.module.number(scope).map(Scope), self.module.number(semantics).map(Semantics))
        else {
            return self.refuse("a barrier whose scope is not constant");
        };
        if self.stage != Stage::GLCompute {
            return self.refuse("a barrier outside a compute shader");
        }
        let buffers = semantics.intersects(Semantics::UniformMemory);
        let images = semantics.intersects(Semantics::ImageMemory) && self.state.facts.may_write_images;
        if (buffers || images) && !matches!(scope, Scope::Workgroup | Scope::Subgroup | Scope::Invocation) {
            self.warn("WGSL's barriers order memory only within a workgroup");
        }
        let shared = semantics.intersects(Semantics::WorkgroupMemory) || !(buffers || images);
        let calls = [(buffers, "storageBarrier()"), (images, "textureBarrier()"), (shared, "workgroupBarrier()")];
        for (index, (_, call)) in calls.into_iter().filter(|it| it.0).enumerate() {
            self.put(if index > 0 { "; " } else { "" });
            self.put(call);
        }
    }

    pub(super) fn require_subgroups(&mut self) {
        self.state.directives |= Directives::SUBGROUPS;
        if self.stage == Stage::Vertex {
            self.refuse("subgroups in a vertex shader");
        }
    }

    pub(super) fn subgroup_operation(&mut self, node: Node<'_>, context: Precedence) {
        let (code, result) = (node.op.code(), self.shape(node.ty));
        self.require_subgroups();
        let Some((_, operands)) =
            node.operands.split_first().filter(|it| self.module.number(*it.0) == Some(Scope::Subgroup.0))
        else {
            return self.refuse(node.op);
        };
        match (code, operands) {
            (C::GroupNonUniformElect, _) => self.put("subgroupElect()"),
            (C::GroupNonUniformAll, &[x]) => self.call(node, "subgroupAll", BOOL, &[(x, BOOL)], context),
            (C::GroupNonUniformAny, &[x]) => self.call(node, "subgroupAny", BOOL, &[(x, BOOL)], context),
            (C::GroupNonUniformBallot, &[x]) => self.call(node, "subgroupBallot", UINT.times(4), &[(x, BOOL)], context),
            (C::GroupNonUniformAllEqual, &[x]) => {
                self.put("subgroupAll(all(");
                self.value(x, Precedence::Additive);
                self.put(" == ");
                self.exchange("subgroupBroadcastFirst", x, None, Precedence::Additive);
                self.put("))");
            }
            (C::GroupNonUniformBroadcastFirst, &[x]) => self.exchange("subgroupBroadcastFirst", x, None, context),
            (C::GroupNonUniformBroadcast | C::GroupNonUniformShuffle, &[x, id]) => {
                self.exchange("subgroupShuffle", x, Some(id), context)
            }
            (C::GroupNonUniformShuffleXor, &[x, id]) => self.exchange("subgroupShuffleXor", x, Some(id), context),
            (C::GroupNonUniformShuffleUp, &[x, id]) => self.exchange("subgroupShuffleUp", x, Some(id), context),
            (C::GroupNonUniformShuffleDown, &[x, id]) => self.exchange("subgroupShuffleDown", x, Some(id), context),
            (C::GroupNonUniformQuadBroadcast, &[x, id]) if self.module.number(id).is_some_and(|it| it < 4) => {
                self.exchange("quadBroadcast", x, Some(id), context)
            }
            (C::GroupNonUniformQuadSwap, &[x, way]) if let Some(way @ 0..3) = self.module.number(way) => {
                self.exchange(["quadSwapX", "quadSwapY", "quadSwapDiagonal"][way as usize], x, None, context)
            }
            (C::GroupNonUniformBallotBitCount, &[Operand::Literal(0), x]) => {
                self.convert(UINT, result, context, |this, _| {
                    this.put("dot(vec4u(1u), countOneBits");
                    this.arguments([(x, UINT.times(4))]);
                    this.put(")");
                })
            }
            (_, &[Operand::Literal(operation), x, ..]) => {
                let (operation, own) = (GroupOperation(operation), result.signed(self.sign_for(node.op)));
                match group_name(code, operation, own.lanes == 1) {
                    Some(name) => self.call(node, name, held(own), &[(x, own)], context),
                    None => self.refuse(format_args!("{code} with {operation}")),
                }
            }
            _ => self.refuse(node.op),
        }
    }

    /// Takes a value from another invocation. A Boolean travels as a number.
    fn exchange(&mut self, name: &str, value: Operand, source: Option<Operand>, context: Precedence) {
        let own = self.shape_of(value);
        let carried = if own.base == Base::Bool { UINT.times(own.lanes) } else { own };
        self.convert(carried, own, context, |this, _| {
            this.put(name);
            this.group(true, |this| {
                this.value_as(value, carried, Precedence::Lowest);
                if let Some(source) = source {
                    this.put(", ");
                    this.word(source, Precedence::Lowest);
                }
            });
        });
    }
}
