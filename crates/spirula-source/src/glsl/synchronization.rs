//! Atomics and barriers.

use spirula_grammar::{Code as C, ExecutionModel, MemoryModel, MemorySemantics as S, Scope};
use spirula_ir::Operand;

use super::Printer;
use super::extensions::Feature;
use super::features as f;
use super::symbols::Usage;
use crate::print::prelude::*;
use crate::print::{Base, INT, Node, OTHER, Precedence, required_sign};

const STORAGE: [(S, &str); 4] = [
    (S::UniformMemory, "gl_StorageSemanticsBuffer"),
    (S::WorkgroupMemory, "gl_StorageSemanticsShared"),
    (S::ImageMemory, "gl_StorageSemanticsImage"),
    (S::OutputMemory, "gl_StorageSemanticsOutput"),
];

const ORDER: [(S, &str); 6] = [
    (S::Acquire, "gl_SemanticsAcquire"),
    (S::Release, "gl_SemanticsRelease"),
    (S::AcquireRelease, "gl_SemanticsAcquireRelease"),
    (S::MakeAvailable, "gl_SemanticsMakeAvailable"),
    (S::MakeVisible, "gl_SemanticsMakeVisible"),
    (S::Volatile, "gl_SemanticsVolatile"),
];

const ORDERED: S = S(S::Acquire.0 | S::Release.0 | S::AcquireRelease.0);
const ANY_STORAGE: S = S(S::UniformMemory.0 | S::WorkgroupMemory.0 | S::ImageMemory.0 | S::OutputMemory.0);

impl Printer<'_> {
    pub(super) fn fixed_number(&mut self, operand: Operand) -> u32 {
        self.module.number(operand).unwrap_or_else(|| {
            self.refuse("a scope, semantics or direction that is not a plain constant");
            0
        })
    }

    /// Semantics as Vulkan reads them: sequential consistency is acquire and release, and either half alone is nothing.
    fn semantics(&mut self, operand: Operand) -> S {
        let mut semantics = S(self.fixed_number(operand));
        if semantics.contains(S::SequentiallyConsistent) {
            semantics = semantics | S::AcquireRelease;
        }
        let known = if semantics.intersects(ORDERED) && semantics.intersects(ANY_STORAGE) {
            ORDERED | ANY_STORAGE | S::MakeAvailable | S::MakeVisible | S::Volatile
        } else {
            S::Volatile
        };
        S(semantics.0 & known.0)
    }

    fn scope_name(&mut self, scope: Scope) {
        self.require(f::MEMORY_SCOPES);
        match scope {
            Scope::Device => self.put("gl_ScopeDevice"),
            Scope::Workgroup => self.put("gl_ScopeWorkgroup"),
            Scope::Subgroup => self.put("gl_ScopeSubgroup"),
            Scope::Invocation => self.put("gl_ScopeInvocation"),
            Scope::QueueFamily => self.put("gl_ScopeQueueFamily"),
            Scope::ShaderCallKHR => self.put("gl_ScopeShaderCallEXT"),
            _ => self.refuse(format_args!("the scope {scope}")),
        }
    }

    /// `, storage, order`
    fn semantics_names(&mut self, semantics: S) {
        for (names, nothing) in [(&STORAGE[..], ", gl_StorageSemanticsNone"), (&ORDER[..], ", gl_SemanticsRelaxed")] {
            let mut separator = ", ";
            for (_, name) in names.iter().filter(|name| semantics.contains(name.0)) {
                self.put(std::mem::replace(&mut separator, " | "));
                self.put(name);
            }
            self.put(if separator == ", " { nothing } else { "" });
        }
    }

    pub(super) fn barrier(&mut self, node: Node<'_>, is_at_top_of_main: bool) {
        let [.., memory, semantics] = *node.operands else { return };
        let execution = (node.op.code() == C::ControlBarrier).then(|| Scope(self.fixed_number(node.operands[0])));
        let (memory, semantics) = (Scope(self.fixed_number(memory)), self.semantics(semantics));
        // In this stage the barrier itself orders the outputs, but GLSL only takes it where every invocation must pass.
        if self.entry.stage == ExecutionModel::TessellationControl
            && is_at_top_of_main
            && execution == Some(Scope::Workgroup)
            && !semantics.intersects(S::UniformMemory | S::ImageMemory)
        {
            return self.put("barrier()");
        }
        if self.profile.is_open_gl() {
            return self.open_gl_barrier(execution, memory, semantics);
        }
        if let Some((name, extension)) = self.plain_barrier(execution, memory, semantics) {
            self.require(extension);
            return self.put(name);
        }
        match execution {
            Some(execution) => {
                self.put("controlBarrier(");
                self.scope_name(execution);
                self.put(", ");
            }
            // It orders nothing, and an empty statement is all that is left of it.
            None if !semantics.intersects(ORDERED) => return,
            None => self.put("memoryBarrier("),
        }
        self.scope_name(memory);
        self.semantics_names(semantics);
        self.put(")");
    }

    /// With no scopes to state, the nearest barriers that are at least as strong.
    fn open_gl_barrier(&mut self, execution: Option<Scope>, memory: Scope, semantics: S) {
        let storage = S(semantics.0 & (S::UniformMemory | S::WorkgroupMemory | S::ImageMemory).0);
        let fence = match storage {
            S::Relaxed => "",
            S::WorkgroupMemory if self.has_workgroup() => "memoryBarrierShared()",
            _ if matches!(memory, Scope::Workgroup | Scope::Subgroup) && self.has_workgroup() => "groupMemoryBarrier()",
            S::UniformMemory => "memoryBarrierBuffer()",
            S::ImageMemory => "memoryBarrierImage()",
            _ => "memoryBarrier()",
        };
        self.require_if(!fence.is_empty(), f::MEMORY_BARRIERS);
        self.put(fence);
        let Some(execution) = execution else { return };
        if !fence.is_empty() {
            self.put(";\n");
            self.state.out.indent();
        }
        match execution {
            Scope::Workgroup if self.has_workgroup() => self.put("barrier()"),
            Scope::Subgroup => {
                self.require(f::SUBGROUP_BASIC);
                self.put("subgroupBarrier()");
            }
            _ => self.require(f::MEMORY_SCOPES),
        }
    }

    /// The barrier of core GLSL or of subgroups that means exactly this.
    fn plain_barrier(
        &self,
        execution: Option<Scope>,
        memory: Scope,
        semantics: S,
    ) -> Option<(&'static str, &'static Feature)> {
        const EVERYTHING: S = S(S::UniformMemory.0 | S::WorkgroupMemory.0 | S::ImageMemory.0);
        let storage = S(semantics.0 ^ S::AcquireRelease.0);
        let (is_compute, is_glsl_model) = (self.has_workgroup(), self.module.memory_model != MemoryModel::Vulkan);
        Some(match (execution, memory, storage) {
            (Some(Scope::Workgroup), Scope::Workgroup, S::WorkgroupMemory) if is_compute => ("barrier()", f::ALWAYS),
            (Some(Scope::Subgroup), Scope::Subgroup, EVERYTHING) => ("subgroupBarrier()", f::SUBGROUP_BASIC),
            (None, Scope::Subgroup, EVERYTHING) => ("subgroupMemoryBarrier()", f::SUBGROUP_BASIC),
            (None, Scope::Workgroup, EVERYTHING) if is_compute => ("groupMemoryBarrier()", f::MEMORY_BARRIERS),
            (None, Scope::Device, EVERYTHING) if is_glsl_model => ("memoryBarrier()", f::MEMORY_BARRIERS),
            (None, Scope::Device, S::UniformMemory) if is_glsl_model => ("memoryBarrierBuffer()", f::MEMORY_BARRIERS),
            (None, Scope::Device, S::ImageMemory) if is_glsl_model => ("memoryBarrierImage()", f::MEMORY_BARRIERS),
            (None, Scope::Device, S::WorkgroupMemory) if is_glsl_model && is_compute => {
                ("memoryBarrierShared()", f::MEMORY_BARRIERS)
            }
            _ => return None,
        })
    }

    pub(super) fn atomic(&mut self, node: Node<'_>, context: Precedence) {
        let (code, operands) = (node.op.code(), node.operands);
        let Some(name) = atomic_name(code) else { return self.refuse(code) };
        let shape = self.module.pointee(self.type_of(operands[0])).map_or(OTHER, |ty| self.shape(ty));
        if shape.signed(required_sign(node.op)) != shape || shape.lanes != 1 {
            return self.refuse(format_args!("{code} on memory of the other sign, or on a vector"));
        }
        self.require(match (shape.base, shape.bits, code) {
            (Base::Float, 16, _) | (_, _, C::AtomicFMinEXT | C::AtomicFMaxEXT) => f::ATOMIC_FLOAT_2,
            (Base::Float, ..) => f::ATOMIC_FLOAT,
            (_, 64, _) => f::ATOMIC_INT64,
            _ => f::ALWAYS,
        });
        let swaps = name == "CompSwap(";
        let (scope, values) = (Scope(self.fixed_number(operands[1])), &operands[3 + usize::from(swaps)..]);
        let semantics = [self.semantics(operands[2]), if swaps { self.semantics(operands[3]) } else { S::Relaxed }];
        let result = if code == C::AtomicStore { shape } else { self.shape(node.ty) };
        self.convert(shape, result, context, |this, _| {
            this.atomic_target(name, operands[0]);
            match code {
                C::AtomicIIncrement | C::AtomicIDecrement => {
                    this.put(", ");
                    this.scalar(
                        shape,
                        if code == C::AtomicIIncrement { 1 } else { u64::MAX >> (64 - shape.bits.max(1)) },
                        Precedence::Lowest,
                    );
                }
                C::AtomicISub => {
                    this.put(", -");
                    this.value(values[0], Precedence::Postfix);
                }
                _ => values.iter().rev().for_each(|&value| this.next_argument(value, shape)),
            }
            // The short form is relaxed, and its scope is the device, which covers every narrower one.
            let is_short = semantics == [S::Relaxed; 2]
                && (this.module.memory_model != MemoryModel::Vulkan || this.profile.is_open_gl());
            if !is_short || matches!(code, C::AtomicLoad | C::AtomicStore) {
                this.put(", ");
                this.scope_name(scope);
                semantics[..=usize::from(swaps)].iter().for_each(|&semantics| this.semantics_names(semantics));
            }
            this.put(")");
        });
    }

    /// The function's name, and the memory or texel that it works on.
    fn atomic_target(&mut self, name: &str, pointer: Operand) {
        let texel = self.view().made_by(pointer, C::ImageTexelPointer);
        self.put(if texel.is_some() { "imageAtomic" } else { "atomic" });
        self.put(name);
        let Some(&[image_pointer, coordinate, sample]) = texel else { return self.place(pointer) };
        let Some(image) = self.module.pointee(self.type_of(image_pointer)).and_then(|ty| self.module.as_image(ty))
        else {
            return;
        };
        self.require(f::IMAGE_ATOMICS);

        self.note_usage(image_pointer, Usage::READ | Usage::WRITTEN);
        self.place(image_pointer);
        self.next_argument(coordinate, INT.times(image.coordinates(false)));
        if image.multisampled {
            self.next_argument(sample, INT);
        }
    }
}

fn atomic_name(code: C) -> Option<&'static str> {
    Some(match code {
        C::AtomicLoad => "Load(",
        C::AtomicStore => "Store(",
        C::AtomicExchange => "Exchange(",
        C::AtomicCompareExchange | C::AtomicCompareExchangeWeak => "CompSwap(",
        C::AtomicIIncrement | C::AtomicIDecrement | C::AtomicIAdd | C::AtomicISub | C::AtomicFAddEXT => "Add(",
        C::AtomicSMin | C::AtomicUMin | C::AtomicFMinEXT => "Min(",
        C::AtomicSMax | C::AtomicUMax | C::AtomicFMaxEXT => "Max(",
        C::AtomicAnd => "And(",
        C::AtomicOr => "Or(",
        C::AtomicXor => "Xor(",
        _ => return None,
    })
}
