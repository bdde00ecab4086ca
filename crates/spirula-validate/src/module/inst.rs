//! One instruction, with the module around it.

use std::borrow::Cow;
use std::fmt;

use spirula_binary::{LiteralString, RawInstruction, RawOperand};
use spirula_grammar::{Code, ExtSet, StorageClass};

use super::{Import, Module, Type, is_constant};
use crate::fault::{Mention, Place};

/// An instruction, and so also the value that it defines. In a message it shows as its id.
///
/// Its *arguments* are the words after the opcode, the result type and the result, counted from 0.
#[derive(Clone, Copy)]
pub(crate) struct Inst<'a> {
    pub module: &'a Module<'a>,
    /// From the lowest up: its first word, its offset, and [`INNER`]. One number, so that an `Inst` stays in registers.
    /// The null instruction is an `OpNop` at offset 0.
    bits: u64,
}

/// Marks the operation in an `OpSpecConstantOp`, whose arguments start a word later.
const INNER: u64 = 1 << 63;

impl<'a> Inst<'a> {
    #[inline(always)]
    pub(super) fn at(module: &'a Module<'a>, offset: u32) -> Self {
        let first = module.words.get(offset as usize).filter(|_| offset != 0);
        Self { module, bits: first.map_or(1 << 16, |&first| u64::from(offset) << 32 | u64::from(first)) }
    }

    #[inline]
    pub(crate) fn exists(self) -> bool {
        self.offset() != 0
    }

    #[inline]
    pub(crate) fn code(self) -> Code {
        Code(self.bits as u16)
    }

    /// The operation in an `OpSpecConstantOp`, as if it were an instruction of its own.
    pub(crate) fn inner_operation(self) -> Self {
        Self { bits: self.bits & !0xffff | u64::from(self.arg(0) as u16) | INNER, ..self }
    }

    #[inline]
    pub(crate) fn offset(self) -> u32 {
        ((self.bits & !INNER) >> 32) as u32
    }

    /// Its number of words.
    #[inline]
    pub(crate) fn size(self) -> u32 {
        self.bits as u32 >> 16
    }

    /// All its words, the opcode's included.
    #[inline]
    pub(crate) fn words(self) -> &'a [u32] {
        let (start, size) = (self.offset() as usize, self.size() as usize);
        self.module.words.get(start..start + size).filter(|_| self.exists()).unwrap_or(&[1 << 16])
    }

    /// The words that its opcode, result type and result take.
    #[inline]
    fn head(self) -> usize {
        super::opcodes::head_words(self.code())
    }

    /// The word where its arguments start.
    #[inline]
    pub(crate) fn first_arg(self) -> usize {
        self.head() + usize::from(self.bits & INNER != 0)
    }

    #[inline]
    fn word(self, index: usize) -> u32 {
        if index < self.size() as usize {
            self.module.words.get(self.offset() as usize + index).copied().unwrap_or(0)
        } else {
            0
        }
    }

    /// The id that it defines, or 0.
    #[inline]
    pub(crate) fn id(self) -> u32 {
        if self.head() > 1 { self.word(self.head() - 1) } else { 0 }
    }

    /// Its result type.
    #[inline]
    pub(crate) fn ty(self) -> Type<'a> {
        self.module.ty(if self.head() == 3 { self.word(1) } else { 0 })
    }

    #[inline]
    pub(crate) fn args(self) -> &'a [u32] {
        self.args_from(0)
    }

    #[inline]
    pub(crate) fn args_from(self, index: usize) -> &'a [u32] {
        let start = self.offset() as usize;
        self.module.words.get(start + self.first_arg() + index..start + self.size() as usize).unwrap_or_default()
    }

    /// An argument as a number, or 0 if there are too few.
    #[inline]
    pub(crate) fn arg(self, index: usize) -> u32 {
        self.word(self.first_arg() + index)
    }

    /// The definition of the id in an argument.
    #[inline]
    pub(crate) fn operand(self, index: usize) -> Self {
        self.module.def(self.arg(index))
    }

    /// The definitions of the ids in the arguments from this one on.
    #[inline]
    pub(crate) fn operands_from(self, index: usize) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.args_from(index).iter().map(move |&id| self.module.def(id))
    }

    /// The type of the value in an argument: `operand(index).ty()`, but faster.
    #[inline]
    pub(crate) fn operand_type(self, index: usize) -> Type<'a> {
        self.module.type_of(self.arg(index))
    }

    /// The type that an argument names.
    #[inline]
    pub(crate) fn type_arg(self, index: usize) -> Type<'a> {
        self.module.ty(self.arg(index))
    }

    /// The string that starts at an argument, and the words after it.
    pub(crate) fn string(self, index: usize) -> (Cow<'a, str>, &'a [u32]) {
        LiteralString::split(self.args_from(index))
            .map_or_else(Default::default, |(it, rest)| (it.to_str_lossy(), rest))
    }

    /// The grammar's name for an argument, such as `Coordinate`. It is exact up to the first mask or string.
    #[cold]
    pub(crate) fn arg_name(self, index: usize) -> &'static str {
        let (entry, index) = match self.import().and_then(|import| import.set) {
            Some(set) if index >= 2 => (set.table().by_value(self.arg(1)), index - 2),
            _ => (self.code().entry(), index + self.head() - 1),
        };
        let name = entry.and_then(|entry| entry.operand_names().nth(index));
        name.filter(|name| !name.is_empty() && !name.contains(',')).unwrap_or("the operand")
    }

    /// What a message calls the operation: its opcode, or the name of its extended instruction.
    #[cold]
    pub(crate) fn name(self) -> &'static str {
        let extended = self.import().and_then(|import| import.set?.table().by_value(self.arg(1)));
        extended.or(self.code().entry()).map_or("the instruction", |entry| entry.name())
    }

    /// Calls `visit` with each operand as the grammar divides them, the result type and result included.
    pub(crate) fn for_each_operand(self, visit: impl FnMut(RawOperand<'a>)) {
        // The first stage has refused whatever does not decode.
        let _ = RawInstruction::parse(self.words(), 0).and_then(|raw| raw.for_each_operand(self.module, visit));
    }

    /// The instruction after this one.
    #[inline]
    pub(crate) fn next(self) -> Self {
        self.module.at(if self.exists() { self.offset() + self.size() } else { 0 })
    }

    /// Whether it makes a constant or a specialization constant.
    #[inline]
    pub(crate) fn is_constant(self) -> bool {
        is_constant(self.code())
    }

    pub(crate) fn is_spec_constant(self) -> bool {
        let code = self.code();
        (Code::SpecConstantTrue..=Code::SpecConstantOp).contains(&code)
            || (code > Code::TypeTensorARM && code.name().is_some_and(|name| name.starts_with("OpSpecConstant")))
    }

    #[inline]
    pub(crate) fn is_variable(self) -> bool {
        matches!(self.code(), Code::Variable | Code::UntypedVariableKHR)
    }

    /// The storage class of a variable.
    pub(crate) fn storage_class(self) -> Option<StorageClass> {
        self.is_variable().then(|| StorageClass(self.arg(0)))
    }

    /// What a variable holds. An untyped one may not say.
    pub(crate) fn data_type(self) -> Type<'a> {
        if self.code() == Code::UntypedVariableKHR { self.type_arg(1) } else { self.ty().pointee() }
    }

    /// The bits of an integer `OpConstant` or `OpConstantNull`. Specialization constants have none.
    #[inline]
    pub(crate) fn int_value(self) -> Option<u64> {
        match self.code() {
            Code::Constant if self.ty().is_int() => Some(u64::from(self.arg(0)) | u64::from(self.arg(1)) << 32),
            Code::ConstantNull if self.ty().is_int() => Some(0),
            _ => None,
        }
    }

    /// The same, with the highest of its words' bits as the sign.
    pub(crate) fn signed_value(self) -> Option<i64> {
        self.int_value().map(|bits| if self.args().len() == 1 { (bits as i32).into() } else { bits as i64 })
    }

    /// The set of an extended instruction, whose number is argument 1.
    #[inline]
    pub(crate) fn import(self) -> Option<Import> {
        matches!(self.code(), Code::ExtInst | Code::ExtInstWithForwardRefsKHR)
            .then(|| self.module.import(self.arg(0)))?
    }

    /// Whether it is an instruction of a `NonSemantic.` set.
    pub(crate) fn is_non_semantic(self) -> bool {
        self.import().is_some_and(|import| import.is_non_semantic)
    }

    /// Whether it is an instruction of one of the sets of debug information.
    pub(crate) fn is_debug_info(self) -> bool {
        use ExtSet as S;
        let set = self.import().and_then(|import| import.set);
        matches!(set, Some(S::DebugInfo | S::OpenClDebugInfo100 | S::ShaderDebugInfo100 | S::ShaderDebugInfo))
    }
}

impl PartialEq for Inst<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.offset() == other.offset()
    }
}

impl From<Inst<'_>> for Place {
    fn from(inst: Inst<'_>) -> Self {
        Self(inst.offset())
    }
}

impl fmt::Display for Inst<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.id() {
            0 if self.exists() => self.code().fmt(f),
            0 => f.write_str("nothing"),
            id => Mention(id, Place(self.offset())).fmt(f),
        }
    }
}
