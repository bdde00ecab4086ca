//! Constants, specialization constants, and the expressions over them.

use smallvec::SmallVec;
use spirula_grammar::Code;

use crate::{Constant, Decorations, List, Module, Operand, Symbol, Type, TypeKind};

/// What a [`Constant`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    /// The bits of a boolean or number, zero-extended.
    Scalar(u64),
    /// A scalar that the pipeline may set, with its default. Its `SpecId` is a decoration.
    Specializable(u64),
    /// One constant for each part, or one for all parts of a cooperative matrix.
    Composite(List),
    /// All zeros, of a type that is not a scalar, vector or matrix.
    Null,
    /// Any value.
    Undefined,
    /// An operation that is evaluated when the pipeline is made.
    Operation(Code, List),
    /// Another module-level instruction, such as `OpConstantSizeOfEXT` or an `OpExtInst` of debug information.
    Instruction(Code, List),
}

impl ConstantKind {
    /// The operands that it is made of.
    #[inline]
    pub fn operands(self) -> List {
        match self {
            Self::Composite(list) | Self::Operation(_, list) | Self::Instruction(_, list) => list,
            _ => List::EMPTY,
        }
    }
}

/// A constant with its type and annotations.
#[derive(Clone, Copy, Debug)]
pub struct ConstantData {
    /// Its type.
    pub ty: Type,
    /// Its value.
    pub kind: ConstantKind,
    /// Whether its value is only known when the pipeline is made.
    pub specialized: bool,
    /// Its name.
    pub name: Symbol,
    /// `SpecId`, `BuiltIn` and the like.
    pub decorations: Decorations,
    /// The word offset of its declaration, or zero.
    pub offset: u32,
}

impl Module {
    /// A constant that is distinct from all others, so that it can be named, decorated or specialized.
    #[inline]
    pub fn add_constant(&mut self, ty: Type, kind: ConstantKind) -> Constant {
        let is_specialized = |part: &Operand| part.constant().is_some_and(|part| self.constants[part].specialized);
        let specialized = match kind {
            ConstantKind::Scalar(_) => false,
            ConstantKind::Specializable(_) | ConstantKind::Operation(..) => true,
            ConstantKind::Instruction(Code::ConstantSizeOfEXT | Code::SpecConstantDataKHR, _) => true,
            _ => self.list(kind.operands()).iter().any(is_specialized),
        };
        let data =
            ConstantData { ty, kind, specialized, name: Symbol::EMPTY, decorations: Decorations::NONE, offset: 0 };
        let constant = self.constants.push(data);
        self.declarations.push(constant.into());
        constant
    }

    /// The one shared constant with this value. Its list, if any, should be [interned](Self::intern_list).
    pub fn intern_constant(&mut self, ty: Type, kind: ConstantKind) -> Constant {
        self.find_or_add_constant(ty, kind)
    }

    #[inline(always)]
    pub(crate) fn find_or_add_constant(&mut self, ty: Type, kind: ConstantKind) -> Constant {
        let next = self.constants.next_key();
        let found = self.constant_index.intern((ty, kind), next.0, |index| {
            let known = &self.constants[Constant(index)];
            known.ty == ty && known.kind == kind
        });
        if found == next.0 { self.add_constant(ty, kind) } else { Constant(found) }
    }

    /// A scalar with the low bits of `bits`, or a vector or matrix with that in every component.
    pub fn splat(&mut self, ty: Type, bits: u64) -> Constant {
        match self.kind(ty) {
            TypeKind::Vector { component: part, count } | TypeKind::Matrix { column: part, count } => {
                let parts = SmallVec::<[Operand; 4]>::from_elem(self.splat(part, bits).into(), count as usize);
                self.composite(ty, &parts)
            }
            _ => self.intern_constant(ty, ConstantKind::Scalar(bits & self.value_mask(ty))),
        }
    }

    /// The bits that a scalar of this type has.
    pub fn value_mask(&self, ty: Type) -> u64 {
        self.bits(ty).map_or(1, |bits| u64::MAX >> (64 - bits.clamp(1, 64)))
    }

    /// The composite of these constants.
    pub fn composite(&mut self, ty: Type, parts: &[Operand]) -> Constant {
        let parts = self.intern_list(parts);
        self.intern_constant(ty, ConstantKind::Composite(parts))
    }

    /// The zero of any type.
    pub fn zero(&mut self, ty: Type) -> Constant {
        let is_numeric =
            self.is_scalar(ty) || matches!(self.kind(ty), TypeKind::Vector { .. } | TypeKind::Matrix { .. });
        if is_numeric { self.splat(ty, 0) } else { self.intern_constant(ty, ConstantKind::Null) }
    }

    /// Whether an operand is the constant that stands for any value.
    #[inline]
    pub fn is_undefined(&self, operand: Operand) -> bool {
        operand.constant().is_some_and(|it| self.constants[it].kind == ConstantKind::Undefined)
    }

    /// The bits of a scalar constant that specialization cannot change.
    #[inline]
    pub fn scalar_bits(&self, operand: Operand) -> Option<u64> {
        if let ConstantKind::Scalar(bits) = self.constants[operand.constant()?].kind { Some(bits) } else { None }
    }

    /// The bits of a scalar constant, or the default of a specializable one.
    pub fn default_bits(&self, constant: Constant) -> Option<u64> {
        match self.constants[constant].kind {
            ConstantKind::Scalar(bits) | ConstantKind::Specializable(bits) => Some(bits),
            _ => None,
        }
    }

    /// A literal, or a scalar constant that fits in 32 bits: an index, a length, a scope.
    #[inline]
    pub fn number(&self, operand: Operand) -> Option<u32> {
        operand.literal().or_else(|| self.scalar_bits(operand)?.try_into().ok())
    }

    /// The bits in every component of a scalar or vector constant, if they are all the same.
    pub fn splat_bits(&self, operand: Operand) -> Option<u64> {
        match self.constants[operand.constant()?].kind {
            ConstantKind::Composite(parts) => {
                let (&first, rest) = self.list(parts).split_first()?;
                self.scalar_bits(first).filter(|&bits| rest.iter().all(|&part| self.scalar_bits(part) == Some(bits)))
            }
            _ => self.scalar_bits(operand),
        }
    }
}
