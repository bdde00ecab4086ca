//! What instructions need because of their operands' types and values.

use spirula_grammar::{
    AddressingModel, Capability as C, Code, CooperativeMatrixLayout, FPEncoding, GroupOperation, OperandKind as K,
    RayFlags, StorageClass as S, Version,
};

use super::scan::{Facts, Scan, Words};

impl<'a> Scan<'a, '_> {
    pub(super) fn operation(&mut self, words: Words<'a>) {
        let (code, result_type, id) = (words.code(), words.at(1), words.at(2));
        // A debugger's note on a variable is no use of it.
        if self.in_functions && (code != Code::ExtInst || self.definition(result_type).code() != Code::TypeVoid) {
            self.used |= self.operand_facts;
        }
        match code {
            Code::Variable | Code::UntypedVariableKHR => self.variable(words),
            Code::AccessChain | Code::InBoundsAccessChain => self.access_chain(id, words.at(3), None, words.from(4)),
            Code::UntypedAccessChainKHR | Code::UntypedInBoundsAccessChainKHR => {
                self.access_chain(id, words.at(4), Some(words.at(3)), words.from(5));
            }
            Code::Load => {
                self.used |= self.facts(result_type) & Facts::BUILT_INS;
                let ty = self.definition(result_type);
                self.variable_pointer(ty);
                if matches!(ty.code(), Code::TypeImage | Code::TypeSampler | Code::TypeSampledImage) {
                    self.pass_descriptor(id, words.at(3));
                }
            }
            Code::Store if !self.member_built_ins.is_empty() => {
                self.used |= self.facts(self.type_of(words.at(1)).at(3)) & Facts::BUILT_INS;
            }
            Code::CopyMemory => self.copy_memory(words, 3),
            Code::CopyMemorySized => self.copy_memory(words, 4),
            Code::CopyObject | Code::Image | Code::ImageTexelPointer => self.pass_descriptor(id, words.at(3)),
            Code::SampledImage => words.from(3).iter().for_each(|&part| self.pass_descriptor(id, part)),
            Code::ImageRead | Code::ImageSparseRead => {
                self.texel_access(words.at(3), &[C::StorageImageReadWithoutFormat]);
            }
            Code::ImageWrite => self.texel_access(words.at(1), &[C::StorageImageWriteWithoutFormat]),
            Code::Select => self.select(self.definition(result_type), words.at(3)),
            Code::Phi => self.pointer_choice(self.definition(result_type)),
            Code::ConstantNull
            | Code::Function
            | Code::PtrAccessChain
            | Code::UntypedPtrAccessChainKHR
            | Code::Undef => {
                self.variable_pointer(self.definition(result_type));
            }
            Code::PtrEqual | Code::PtrNotEqual | Code::PtrDiff => self.variable_pointer(self.type_of(words.at(3))),
            Code::FunctionCall => words.from(4).iter().for_each(|&argument| self.argument(argument)),
            Code::BranchConditional if words.at(2) == words.at(3) => self.needs.until(5),
            Code::Bitcast => self.bitcast([self.definition(result_type), self.type_of(words.at(3))]),
            Code::SpecConstantOp => match Code::from_word(words.at(3)) {
                Code::UConvert if !self.is_kernel() => self.needs.since(4),
                Code::Select => self.select(self.definition(result_type), words.at(4)),
                _ => {}
            },
            Code::GroupNonUniformBroadcast | Code::GroupNonUniformQuadBroadcast if !self.is_constant(words.at(5)) => {
                self.needs.since(5);
            }
            Code::Dot if is_bfloat16(self.definition(result_type)) => self.needs.any_of(&[C::BFloat16DotProductKHR]),
            Code::SDot | Code::UDot | Code::SUDot | Code::SDotAccSat | Code::UDotAccSat | Code::SUDotAccSat => {
                self.integer_dot(self.type_of(words.at(3)));
            }
            Code::CooperativeMatrixLoadKHR => self.matrix_layout(words.at(4)),
            Code::CooperativeMatrixStoreKHR => self.matrix_layout(words.at(3)),
            Code::TraceRayKHR => self.ray_flags(words.at(2)),
            Code::RayQueryInitializeKHR => self.ray_flags(words.at(3)),
            Code::AtomicStore => self.atomic(code, self.type_of(words.at(4))),
            Code::AtomicFAddEXT | Code::AtomicFMinEXT | Code::AtomicFMaxEXT => {
                self.atomic(code, self.definition(result_type));
            }
            _ if (Code::AtomicLoad..=Code::AtomicXor).contains(&code) => {
                self.atomic(code, self.definition(result_type));
            }
            _ => {}
        }
    }

    /// A pointer of this type is chosen, stored or returned while the module runs.
    pub(super) fn variable_pointer(&mut self, ty: Words<'a>) {
        let is_pointer = matches!(ty.code(), Code::TypePointer | Code::TypeUntypedPointerKHR);
        if is_pointer && !matches!(self.addressing, AddressingModel::Physical32 | AddressingModel::Physical64) {
            match S(ty.at(2)) {
                S::StorageBuffer => self.needs.any_of(&[C::VariablePointersStorageBuffer]),
                S::Workgroup => self.needs.any_of(&[C::VariablePointers]),
                _ => {}
            }
        }
    }

    /// The lesser capability allows a choice only within one buffer, which the module must vouch for.
    fn pointer_choice(&mut self, ty: Words<'a>) {
        self.variable_pointer(ty);
        let in_buffer =
            matches!(ty.code(), Code::TypePointer | Code::TypeUntypedPointerKHR) && S(ty.at(2)) == S::StorageBuffer;
        if in_buffer && !self.needs.declared.contains(&C::VariablePointersStorageBuffer) {
            self.needs.any_of(&[C::VariablePointers]);
        }
    }

    /// Of the memory that variable pointers reach, only a whole `Workgroup` variable may be passed without them.
    fn argument(&mut self, id: u32) {
        let ty = self.type_of(id);
        let whole =
            matches!(self.definition(id).code(), Code::Variable | Code::UntypedVariableKHR | Code::FunctionParameter);
        if !whole || S(ty.at(2)) != S::Workgroup {
            self.variable_pointer(ty);
        }
    }

    fn copy_memory(&mut self, copy: Words<'a>, first_mask: usize) {
        self.used |= self.facts(self.type_of(copy.at(1)).at(3)) & Facts::BUILT_INS;
        let parameters = K::MemoryAccess.parts(copy.at(first_mask)).flatten().map(|bit| bit.operands().len());
        if !copy.from(first_mask + 1 + parameters.sum::<usize>()).is_empty() {
            self.needs.since(4);
        }
    }

    fn select(&mut self, ty: Words<'a>, condition: u32) {
        self.pointer_choice(ty);
        match ty.code() {
            Code::TypeMatrix | Code::TypeArray | Code::TypeStruct => self.needs.since(4),
            Code::TypeVector if self.type_of(condition).code() == Code::TypeBool => self.needs.since(4),
            _ => {}
        }
    }

    fn bitcast(&mut self, types: [Words<'a>; 2]) {
        let has = |code| types.iter().any(|ty| ty.code() == code);
        if has(Code::TypeVector) && has(Code::TypePointer) {
            self.needs.feature(Some(Version::new(1, 5)), &["SPV_KHR_physical_storage_buffer"]);
        }
    }

    fn integer_dot(&mut self, ty: Words<'a>) {
        self.needs.any_of(match ty.code() {
            Code::TypeInt => &[C::DotProductInput4x8BitPacked],
            _ if ty.at(3) == 4 && self.definition(ty.at(2)).at(2) == 8 => {
                &[C::DotProductInput4x8Bit, C::DotProductInputAll]
            }
            _ => &[C::DotProductInputAll],
        });
    }

    fn matrix_layout(&mut self, id: u32) {
        if self.constant(id).is_some_and(|layout| layout > CooperativeMatrixLayout::ColumnMajorKHR.0) {
            self.needs.any_of(&[C::CooperativeMatrixLayoutsARM]);
        }
    }

    fn ray_flags(&mut self, id: u32) {
        let special = RayFlags::SkipTrianglesKHR | RayFlags::SkipAABBsKHR | RayFlags::ForceOpacityMicromap2StateKHR;
        self.enumerant(K::RayFlags, self.constant(id).unwrap_or(0) & special.0);
    }

    fn atomic(&mut self, code: Code, ty: Words<'a>) {
        let adds = code == Code::AtomicFAddEXT;
        if adds && ty.code() == Code::TypeFloat {
            self.needs.feature(None, &["SPV_EXT_shader_atomic_float_add"]);
        }
        self.needs.any_of(match (ty.code(), ty.at(2)) {
            (Code::TypeInt, 64) => &[C::Int64Atomics],
            (Code::TypeVector, _) => &[C::AtomicFloat16VectorNV],
            (_, 16) if adds => &[C::AtomicFloat16AddEXT],
            (_, 64) if adds => &[C::AtomicFloat64AddEXT],
            _ if adds => &[C::AtomicFloat32AddEXT],
            _ if !matches!(code, Code::AtomicFMinEXT | Code::AtomicFMaxEXT) => &[],
            (_, 16) => &[C::AtomicFloat16MinMaxEXT],
            (_, 64) => &[C::AtomicFloat64MinMaxEXT],
            _ => &[C::AtomicFloat32MinMaxEXT],
        });
    }

    /// A reduction or scan takes its capability from the instruction that it is part of.
    pub(super) fn group_operation(&mut self, code: Code, operation: u32) {
        if operation > GroupOperation::ExclusiveScan.0 {
            self.enumerant(K::GroupOperation, operation);
        } else if (Code::GroupNonUniformIAdd..=Code::GroupNonUniformLogicalXor).contains(&code) {
            self.needs.any_of(&[C::GroupNonUniformArithmetic]);
        } else if code.entry().is_some_and(|entry| entry.availability().capabilities != [C::Groups]) {
            self.enumerant(K::GroupOperation, operation);
        }
    }
}

fn is_bfloat16(ty: Words<'_>) -> bool {
    ty.code() == Code::TypeFloat && ty.from(3) == [FPEncoding::BFloat16KHR.0]
}
