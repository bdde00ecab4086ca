//! Atomics and barriers.

use spirula_grammar::{Code as C, ExecutionModel as Stage, MemorySemantics as S, Scope, StorageClass};
use spirula_ir::{Operand, Type};

use super::{Printer, helpers, images};
use crate::print::prelude::*;
use crate::print::{Base, Node, Precedence, Shape};

#[inline]
pub(super) fn is_atomic(code: C) -> bool {
    (C::AtomicLoad..=C::AtomicXor).contains(&code) || matches!(code, C::AtomicFAddEXT)
}

fn operation_name(code: C) -> &'static str {
    match code {
        C::AtomicLoad => "load",
        C::AtomicStore => "store",
        C::AtomicIAdd | C::AtomicIIncrement | C::AtomicFAddEXT => "fetch_add",
        C::AtomicISub | C::AtomicIDecrement => "fetch_sub",
        C::AtomicSMin | C::AtomicUMin => "fetch_min",
        C::AtomicSMax | C::AtomicUMax => "fetch_max",
        C::AtomicAnd => "fetch_and",
        C::AtomicOr => "fetch_or",
        C::AtomicXor => "fetch_xor",
        _ => "exchange",
    }
}

impl Printer<'_> {
    /// The passes have left only relaxed ones, in the sign of their memory.
    pub(super) fn atomic(&mut self, node: Node<'_>) {
        let (code, pointer) = (node.op.code(), node.operands[0]);
        let ty = self.module.pointee(self.type_of(pointer)).unwrap_or(Type::VOID);
        let (shape, class) = (self.shape(ty), self.module.storage_class(self.type_of(pointer)));
        let space = match class {
            Some(StorageClass::Workgroup | StorageClass::Image) if shape.base == Base::Float => None,
            Some(StorageClass::Workgroup) => Some("threadgroup"),
            Some(StorageClass::Image) => Some(""),
            _ => self.lies_in_buffer(pointer).then_some("device"),
        };
        let Some(space) = space.filter(|_| self.module.bits(ty) == Some(32) && shape.lanes == 1) else {
            let class = class.unwrap_or(StorageClass::Function);
            return self.refuse(format_args!("atomics on {} in the storage class {class}", self.module.type_name(ty)));
        };
        if shape.base == Base::Float {
            self.require(30, "atomics on floats");
        }
        let compares = matches!(code, C::AtomicCompareExchange | C::AtomicCompareExchangeWeak);
        let values = &node.operands[if compares { 4 } else { 3 }..];
        if let Some(&[image, coordinate, _]) = self.view().made_by(pointer, C::ImageTexelPointer) {
            return self.texel_atomic(code, [image, coordinate], values, shape.times(4));
        }
        if compares {
            self.helper(helpers::COMPARE_EXCHANGE);
        } else {
            self.put_all(["atomic_", operation_name(code), "_explicit"]);
        }
        self.put("(");
        self.address(pointer, |this| {
            this.put_all([space, " atomic_"]);
            this.shape_name(shape);
            this.put("*");
        });
        self.atomic_values(code, values, shape);
        self.put(if compares { ")" } else { ", memory_order_relaxed)" });
    }

    /// Each after a comma.
    fn atomic_values(&mut self, code: C, values: &[Operand], shape: Shape) {
        if matches!(code, C::AtomicIIncrement | C::AtomicIDecrement) {
            self.put(", ");
            self.splat(shape, 1, Precedence::Lowest);
        }
        for &value in values {
            self.put(", ");
            self.value_as(value, shape, Precedence::Lowest);
        }
    }

    fn texel_atomic(&mut self, code: C, [image, coordinate]: [Operand; 2], values: &[Operand], texel: Shape) {
        self.require(31, "atomics on textures");
        let compares = values.len() == 2;
        if compares {
            self.helper(helpers::TEXEL_EXCHANGE);
            self.put("(");
        }
        let Some(texture) = self.texture(image).filter(images::Texture::has_atomics) else {
            return self.refuse("atomics on a cube or multisampled texture");
        };
        let at = |this: &mut Self| this.texel_coordinate(texture, coordinate, None);
        if compares {
            self.atomic_values(code, values, texel);
            self.put(", ");
            at(self);
        } else if code == C::AtomicStore {
            self.put(".atomic_store(");
            self.value_as(values[0], texel, Precedence::Lowest);
            self.put(", ");
            at(self);
            return self.put(")");
        } else {
            self.put_all([".atomic_", operation_name(code), "("]);
            at(self);
            self.atomic_values(code, values, texel);
        }
        self.put(").x");
    }

    pub(super) fn barrier(&mut self, node: Node<'_>) {
        let number = |back: usize| self.module.number(node.operands[node.operands.len() - back]);
        let (semantics, scope) = (S(number(1).unwrap_or(u32::MAX)), number(2).map_or(Scope::Device, Scope));
        let stage = self.entry.stage;
        let has_group = matches!(stage, Stage::GLCompute | Stage::MeshEXT | Stage::TaskEXT);
        let kinds = [
            ("mem_flags::mem_device", semantics.intersects(S::UniformMemory | S::CrossWorkgroupMemory)),
            ("mem_flags::mem_texture", semantics.contains(S::ImageMemory)),
            ("mem_flags::mem_threadgroup", has_group && semantics.intersects(S::WorkgroupMemory | S::OutputMemory)),
            ("mem_flags::mem_object_data", stage == Stage::TaskEXT && semantics.contains(S::WorkgroupMemory)),
        ];
        let is_wide = !matches!(scope, Scope::Workgroup | Scope::Subgroup | Scope::Invocation);
        let flags = |this: &mut Self| {
            let mut chosen = kinds.iter().filter(|it| it.1);
            this.put(chosen.next().map_or("mem_flags::mem_none", |it| it.0));
            chosen.for_each(|it| this.put_all([" | ", it.0]));
        };
        let waits = (node.op.code() == C::ControlBarrier).then(|| number(3) == Some(Scope::Subgroup.0));
        // A barrier orders memory for its own group. Other groups can only tell through what is coherent.
        let fences = match waits {
            None => kinds.iter().any(|it| it.1) && scope != Scope::Invocation,
            Some(_) => is_wide && (kinds[0].1 || kinds[1].1) && self.has_coherent_resources(),
        };
        if fences {
            self.require(32, "a memory barrier with no control barrier after it");
            self.put("atomic_thread_fence(");
            flags(self);
            self.put_all([", memory_order_seq_cst, thread_scope_", if is_wide { "device)" } else { "threadgroup)" }]);
        }
        let Some(is_simd) = waits else { return };
        if fences {
            self.next_statement();
        }
        if !has_group && (stage == Stage::Vertex || !is_simd) {
            self.refuse("a control barrier in this stage");
        }
        self.put(if is_simd { "simdgroup_barrier" } else { "threadgroup_barrier" });
        self.group(true, flags);
    }
}
