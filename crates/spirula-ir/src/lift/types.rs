//! Type declarations.

use spirula_binary::RawInstruction;
use spirula_grammar::{Code, Dim, FPEncoding, ImageFormat, StorageClass};

use super::index::Entity;
use super::{Lifter, fixed};
use crate::limits::MAX_TYPE_DEPTH;
use crate::{Constant, Error, ImageType, Member, Operand, Struct, Symbol, Type, TypeKind};

impl<'a> Lifter<'a> {
    pub(super) fn type_declaration(&mut self, instruction: RawInstruction<'_>) -> Result<(), Error> {
        let [id] = fixed(instruction)?;
        let ty = match (instruction.code(), &instruction.operand_words()[1..]) {
            // Most are one of these two, and here each gets only its own part of the checks and the search.
            (Code::TypePointer, &[class, pointee]) => {
                let (pointee, stride) = (Some(self.ty(pointee)?), self.stride_of(id)?);
                self.checked_type(TypeKind::Pointer { class: StorageClass(class), pointee, stride })?
            }
            (Code::TypeVector, &[component, count]) => {
                self.checked_type(TypeKind::Vector { component: self.ty(component)?, count })?
            }
            (Code::TypeFunction, _) => {
                fixed::<2>(instruction)?;
                instruction.operand_words()[1..].iter().try_for_each(|&part| self.ty(part).map(drop))?;
                self.index.slots.get_mut(id).entity = Entity::FunctionType;
                return Ok(());
            }
            (Code::TypeStruct, members) => self.struct_type(id, members)?,
            _ => self.other_type(id, instruction)?,
        };
        if self.module.type_depth(ty) > MAX_TYPE_DEPTH {
            return Err(Error::limit(format!("types nest deeper than the limit of {MAX_TYPE_DEPTH}")));
        }
        self.module.types[ty].offset = instruction.offset() as u32;
        self.bind(id, Operand::Type(ty), Type::VOID);
        Ok(())
    }

    #[inline(always)]
    fn checked_type(&mut self, kind: TypeKind) -> Result<Type, Error> {
        self.module.check_type(kind)?;
        Ok(self.module.find_or_add_type(kind))
    }

    #[inline(never)]
    fn other_type(&mut self, id: u32, instruction: RawInstruction<'_>) -> Result<Type, Error> {
        let kind = self.type_kind(id, instruction)?;
        self.checked_type(kind)
    }

    /// Makes the pointer type now, and its struct if that is not declared yet.
    pub(super) fn forward_pointer(&mut self, instruction: RawInstruction<'_>) -> Result<(), Error> {
        let [id, _] = fixed(instruction)?;
        let definition =
            self.definition(id).filter(|it| matches!(it.code(), Code::TypePointer | Code::TypeUntypedPointerKHR));
        let definition = definition.ok_or_else(|| self.misuse(id, "a pointer type"))?;
        if let Some(&pointee) = definition.operand_words().get(2)
            && self.definition(pointee).is_some_and(|it| it.code() == Code::TypeStruct)
            && self.ty(pointee).is_err()
        {
            let ty = self.module.declare_struct();
            self.bind(pointee, Operand::Type(ty), Type::VOID);
        }
        self.type_declaration(definition)
    }

    fn definition(&self, id: u32) -> Option<RawInstruction<'a>> {
        Some(self.index.slots.get(id).offset).filter(|&offset| offset != 0).map(|offset| self.at(offset))
    }

    #[inline(never)]
    fn struct_type(&mut self, id: u32, member_ids: &[u32]) -> Result<Type, Error> {
        let mut members = Vec::with_capacity(member_ids.len());
        for &member in member_ids {
            let ty = self.ty(member)?;
            self.module.check_storable(ty)?;
            members.push(Member::new(Symbol::EMPTY, ty));
        }
        let decorations = self.annotate_struct(id, &mut members)?;
        let name = self.name(id)?;
        let ty = match self.index.slots.get(id).entity {
            Entity::Operand(Operand::Type(declared)) => declared,
            _ => self.module.declare_struct(),
        };
        self.module.define_struct(ty, Struct { name, decorations, members });
        Ok(ty)
    }

    fn type_kind(&mut self, id: u32, instruction: RawInstruction<'_>) -> Result<TypeKind, Error> {
        let width = |bits: u32| u8::try_from(bits).unwrap_or(0);
        Ok(match (instruction.code(), &instruction.operand_words()[1..]) {
            (Code::TypeVoid, []) => TypeKind::Void,
            (Code::TypeBool, []) => TypeKind::Bool,
            (Code::TypeInt, &[bits, signed @ (0 | 1)]) => TypeKind::Int { bits: width(bits), signed: signed == 1 },
            (Code::TypeFloat, &[bits]) => TypeKind::Float { bits: width(bits), encoding: None },
            (Code::TypeFloat, &[bits, encoding]) => {
                TypeKind::Float { bits: width(bits), encoding: Some(FPEncoding(encoding)) }
            }
            (Code::TypeMatrix, &[column, count]) => TypeKind::Matrix { column: self.ty(column)?, count },
            (Code::TypeArray, &[element, length]) => TypeKind::Array {
                element: self.ty(element)?,
                length: Some(self.constant(length)?),
                stride: self.stride_of(id)?,
            },
            (Code::TypeRuntimeArray, &[element]) => {
                TypeKind::Array { element: self.ty(element)?, length: None, stride: self.stride_of(id)? }
            }
            (Code::TypeUntypedPointerKHR, &[class]) => {
                TypeKind::Pointer { class: StorageClass(class), pointee: None, stride: self.stride_of(id)? }
            }
            (Code::TypeImage, &[texel, _, _, _, _, sampled, ..]) if sampled == 0 || self.ty(texel)? == Type::VOID => {
                return Err(Error::unsupported("an image must say what its texels are and whether it is sampled"));
            }
            (
                Code::TypeImage,
                &[texel, dim, depth @ 0..=2, arrayed @ 0..=1, multisampled @ 0..=1, sampled @ 1..=2, format, ..],
            ) => TypeKind::Image(ImageType {
                texel: self.ty(texel)?,
                dim: Dim(dim),
                depth: (depth < 2).then_some(depth == 1),
                arrayed: arrayed == 1,
                multisampled: multisampled == 1,
                storage: sampled == 2,
                format: ImageFormat(format),
            }),
            (Code::TypeSampler, []) => TypeKind::Sampler,
            (Code::TypeSampledImage, &[image]) => TypeKind::SampledImage(self.ty(image)?),
            (Code::TypeAccelerationStructureKHR, []) => TypeKind::AccelerationStructure,
            (Code::TypeRayQueryKHR, []) => TypeKind::RayQuery,
            (Code::TypeCooperativeMatrixKHR | Code::TypeCooperativeMatrixNV, &[component, ..]) => {
                self.read_known_operands(instruction, 2)?;
                TypeKind::CooperativeMatrix {
                    component: self.ty(component)?,
                    shape: self.module.intern_list(&self.operands),
                }
            }
            (code, _) => {
                self.read_known_operands(instruction, 1)?;
                if code <= Code::TypeFunction && code != Code::TypeOpaque {
                    return Err(Error::invalid(format!("an operand of {code} is out of range")));
                }
                if self.index.slots.get(id).annotations != 0 {
                    return Err(Error::unsupported(format!("a decoration of {code} cannot be translated")));
                }
                TypeKind::Extension { code, operands: self.module.intern_list(&self.operands) }
            }
        })
    }

    fn constant(&mut self, id: u32) -> Result<Constant, Error> {
        self.operand(id)?.constant().ok_or_else(|| self.misuse(id, "a constant"))
    }
}
