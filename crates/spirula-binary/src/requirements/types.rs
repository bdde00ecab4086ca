//! What types and variables need, and when 8- and 16-bit numbers need more than their storage capabilities.

use spirula_grammar::{Capability as C, Code, ExtSet, FPEncoding, GlslStd450, StorageClass as S};

use super::scan::{Facts, Scan, Words};
use crate::OperandContext;

const DECLARES_INT8: &[C] =
    &[C::Int8, C::StorageBuffer8BitAccess, C::StoragePushConstant8, C::WorkgroupMemoryExplicitLayout8BitAccessKHR];
const DECLARES_INT16: &[C] = &[
    C::Int16,
    C::StorageBuffer16BitAccess,
    C::StoragePushConstant16,
    C::StorageInputOutput16,
    C::WorkgroupMemoryExplicitLayout16BitAccessKHR,
];
const DECLARES_FLOAT16: &[C] = &[
    C::Float16,
    C::Float16Buffer,
    C::StorageBuffer16BitAccess,
    C::StoragePushConstant16,
    C::StorageInputOutput16,
    C::WorkgroupMemoryExplicitLayout16BitAccessKHR,
];

impl<'a> Scan<'a, '_> {
    pub(super) fn type_declaration(&mut self, ty: Words<'a>) {
        let (id, first) = (ty.at(1), ty.at(2));
        match ty.code() {
            Code::TypeInt => match first {
                4 => self.needs.any_of(&[C::Int4TypeINTEL, C::ArbitraryPrecisionIntegersALTERA]),
                8 => self.small_type(id, Facts::INT8, DECLARES_INT8),
                16 => self.small_type(id, Facts::INT16, DECLARES_INT16),
                32 => {}
                64 => self.needs.any_of(&[C::Int64]),
                _ => self.needs.any_of(&[C::ArbitraryPrecisionIntegersALTERA]),
            },
            Code::TypeFloat => match ty.from(2) {
                [16] => self.small_type(id, Facts::FLOAT16, DECLARES_FLOAT16),
                [64] => self.needs.any_of(&[C::Float64]),
                _ => {}
            },
            Code::TypeVector => {
                self.inherit(id, first);
                if matches!(self.definition(first).code(), Code::TypePointer | Code::TypeUntypedPointerKHR) {
                    self.needs.any_of(&[C::MaskedGatherScatterINTEL]);
                }
                match ty.at(3) {
                    2..=4 => {}
                    8 | 16 => self.needs.any_of(&[C::Vector16, C::LongVectorEXT, C::VectorAnyINTEL]),
                    _ => self.needs.any_of(&[C::LongVectorEXT, C::VectorAnyINTEL]),
                }
            }
            Code::TypeMatrix | Code::TypeVectorIdEXT => self.inherit(id, first),
            Code::TypeArray | Code::TypeRuntimeArray => {
                self.learn(id, self.facts(first) & (Facts::BLOCK | Facts::BUFFER_BLOCK));
                self.inherit(id, first);
            }
            Code::TypeStruct => ty.from(2).iter().for_each(|&member| self.inherit(id, member)),
            Code::TypeCooperativeMatrixKHR | Code::TypeCooperativeMatrixNV => {
                self.inherit(id, first);
                self.cooperative_component(self.definition(first));
            }
            Code::TypeImage => self.image_type(ty),
            Code::TypeSampledImage => self.sampled_image_type(ty),
            // Such memory has no variable to look at.
            Code::TypePointer if S(first) == S::PhysicalStorageBuffer => self.storage(S(first), self.facts(ty.at(3))),
            Code::TypeFunction if !self.is_kernel() => self.arithmetic(self.operand_facts),
            _ => {}
        }
    }

    fn small_type(&mut self, id: u32, facts: Facts, declares: &'static [C]) {
        self.learn(id, facts);
        // The first allows all uses, so a module that declares it may rely on it.
        self.needs.any_of(if self.needs.declared.contains(&declares[0]) { &declares[..1] } else { declares });
    }

    fn inherit(&mut self, id: u32, part: u32) {
        self.learn(id, self.facts(part) & (Facts::SMALL | Facts::BUILT_INS));
        self.variable_pointer(self.definition(part));
    }

    fn cooperative_component(&mut self, ty: Words<'a>) {
        match (ty.code(), ty.from(2)) {
            (Code::TypeInt, [4, _]) => self.needs.any_of(&[C::Int4CooperativeMatrixINTEL]),
            (Code::TypeFloat, &[16, encoding]) if FPEncoding(encoding) == FPEncoding::BFloat16KHR => {
                self.needs.any_of(&[C::BFloat16CooperativeMatrixKHR]);
            }
            (Code::TypeFloat, [8, _]) => self.needs.any_of(&[C::Float8CooperativeMatrixEXT]),
            _ => {}
        }
    }

    pub(super) fn variable(&mut self, variable: Words<'a>) {
        let (id, class) = (variable.at(2), S(variable.at(3)));
        let data =
            if variable.code() == Code::Variable { self.definition(variable.at(1)).at(3) } else { variable.at(4) };
        let facts = self.facts(data);
        self.storage(class, facts);
        if class == S::Workgroup && facts.contains(Facts::BLOCK) {
            self.needs.any_of(&[C::WorkgroupMemoryExplicitLayoutKHR]);
        }
        if matches!(class, S::Function | S::Private) && self.facts(id).contains(Facts::NON_WRITABLE) {
            self.needs.since(4);
        }
        let is_descriptor = matches!(class, S::UniformConstant | S::Uniform | S::StorageBuffer);
        if is_descriptor && self.definition(data).code() == Code::TypeRuntimeArray {
            self.needs.any_of(&[C::RuntimeDescriptorArray]);
        }
        self.variable_pointer(self.definition(data));
        self.interface_variable(id, class);
    }

    /// Memory of this class holds a type with these facts.
    fn storage(&mut self, class: S, facts: Facts) {
        if !facts.intersects(Facts::SMALL) || self.is_kernel() {
            return;
        }
        let class = if class == S::Uniform && facts.contains(Facts::BUFFER_BLOCK) { S::StorageBuffer } else { class };
        let (narrow, half): (&[C], &[C]) = match class {
            S::StorageBuffer | S::PhysicalStorageBuffer | S::ShaderRecordBufferKHR => {
                (&[C::StorageBuffer8BitAccess], &[C::StorageBuffer16BitAccess])
            }
            S::Uniform => (&[C::UniformAndStorageBuffer8BitAccess], &[C::UniformAndStorageBuffer16BitAccess]),
            S::PushConstant => (&[C::StoragePushConstant8], &[C::StoragePushConstant16]),
            S::Input | S::Output => (&[C::Int8], &[C::StorageInputOutput16]),
            S::Workgroup if facts.contains(Facts::BLOCK) => {
                (&[C::WorkgroupMemoryExplicitLayout8BitAccessKHR], &[C::WorkgroupMemoryExplicitLayout16BitAccessKHR])
            }
            _ => return self.arithmetic(facts),
        };
        if facts.contains(Facts::INT8) {
            self.needs.any_of(narrow);
        }
        if facts.intersects(Facts::INT16 | Facts::FLOAT16) {
            self.needs.any_of(half);
        }
        if class == S::ShaderRecordBufferKHR {
            self.arithmetic(facts);
        }
    }

    /// A storage capability allows loads, stores, copies and conversions of width. All else is arithmetic.
    #[inline]
    pub(super) fn small_values(&mut self, instruction: Words<'a>) {
        let code = instruction.code();
        let result = if code.has_result_type() { self.facts(instruction.at(1)) & Facts::SMALL } else { Facts::empty() };
        let facts = result | (self.operand_facts & Facts::SMALL);
        if facts.is_empty() {
            return;
        }
        self.learn(instruction.at(2), result);
        let (pointer, value) = match code {
            _ if self.is_kernel() && !names_a_type(code) => return self.arithmetic(facts),
            Code::Load => (instruction.at(3), instruction.at(2)),
            Code::Store => (instruction.at(1), instruction.at(2)),
            _ if facts.contains(Facts::FLOAT16) && self.is_interpolation(instruction) => {
                self.needs.feature(None, &["SPV_AMD_gpu_shader_half_float"]);
                return self.arithmetic(facts);
            }
            Code::CopyObject | Code::SConvert | Code::UConvert | Code::FConvert => return,
            _ => return self.arithmetic(if names_a_type(code) { result } else { facts }),
        };
        if !matches!(self.type_of(value).code(), Code::TypeInt | Code::TypeFloat | Code::TypeVector | Code::TypeMatrix)
        {
            self.arithmetic(facts);
        }
        let pointer = self.type_of(pointer);
        if pointer.code() == Code::TypeUntypedPointerKHR {
            let block = if S(pointer.at(2)) == S::Workgroup { Facts::BLOCK } else { Facts::empty() };
            self.storage(S(pointer.at(2)), facts | block);
        }
    }

    /// A derivative, or an input read at another place in the fragment.
    fn is_interpolation(&self, instruction: Words<'a>) -> bool {
        let reads_elsewhere = GlslStd450::InterpolateAtCentroid..=GlslStd450::InterpolateAtOffset;
        match instruction.code() {
            Code::ExtInst => {
                reads_elsewhere.contains(&GlslStd450(instruction.at(4)))
                    && self.definitions.ext_set(instruction.at(3)) == Some(ExtSet::GlslStd450)
            }
            code => (Code::DPdx..=Code::FwidthCoarse).contains(&code),
        }
    }

    fn arithmetic(&mut self, facts: Facts) {
        for (fact, needed) in [(Facts::INT8, &[C::Int8]), (Facts::INT16, &[C::Int16]), (Facts::FLOAT16, &[C::Float16])]
        {
            if facts.contains(fact) {
                self.needs.any_of(needed);
            }
        }
    }
}

/// Whether an operand of the instruction is a type, which has the facts of a value without being one.
fn names_a_type(code: Code) -> bool {
    matches!(
        code,
        Code::UntypedVariableKHR
            | Code::UntypedAccessChainKHR
            | Code::UntypedInBoundsAccessChainKHR
            | Code::UntypedPtrAccessChainKHR
            | Code::UntypedInBoundsPtrAccessChainKHR
            | Code::UntypedArrayLengthKHR
    )
}
