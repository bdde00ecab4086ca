//! Variables, loads, stores, access chains, atomics and calls.

use spirula_grammar::{Code as C, StorageClass};

use super::Check;
use super::signatures::Rule;
use crate::{Error, Operand, Type, TypeKind};

impl Check<'_> {
    #[inline]
    pub(super) fn memory(&self) -> Option<Result<(), Error>> {
        Some(match self.op.code() {
            C::Load => self.accesses(0, self.result).and_then(|()| self.memory_operands(1)),
            C::Store => {
                self.accesses(0, self.ty(1)).and_then(|()| self.writable(0)).and_then(|()| self.memory_operands(2))
            }
            C::AccessChain | C::InBoundsAccessChain => self.access_chain(1),
            C::PtrAccessChain | C::InBoundsPtrAccessChain => self.access_chain(2),
            C::UntypedAccessChainKHR | C::UntypedInBoundsAccessChainKHR => self.untyped_access_chain(2),
            C::UntypedPtrAccessChainKHR | C::UntypedInBoundsPtrAccessChainKHR => self.untyped_access_chain(3),
            C::Variable | C::UntypedVariableKHR => self.variable(),
            C::FunctionCall => self.call(),
            C::CopyMemory => self.copy(),
            C::CopyMemorySized => self.sized_copy(),
            C::ArrayLength => self.array_length(self.module.pointee(self.ty(0)), 1),
            C::UntypedArrayLengthKHR => {
                self.require_rule(1, Rule::Pointer).and_then(|()| self.array_length(self.type_operand(0), 2))
            }
            C::CooperativeMatrixLengthKHR | C::CooperativeMatrixLengthNV => {
                let fits = self.type_operand(0).is_some_and(|ty| self.fits(ty, Rule::CooperativeMatrix));
                self.require(0, fits, "a cooperative matrix type").and_then(|()| self.require_result_type(Type::U32))
            }
            C::AtomicLoad | C::AtomicExchange => self.atomic(self.result, Rule::Lanes, 3),
            C::AtomicStore => self.atomic(self.ty(3), Rule::Lanes, 3),
            C::AtomicCompareExchange | C::AtomicCompareExchangeWeak => self.atomic(self.result, Rule::IntScalar, 4),
            C::AtomicFAddEXT | C::AtomicFMinEXT | C::AtomicFMaxEXT => self.atomic(self.result, Rule::Float, 3),
            code if (C::AtomicIIncrement..=C::AtomicXor).contains(&code) => {
                self.atomic(self.result, Rule::IntScalar, 3)
            }
            _ => return None,
        })
    }

    /// The operand is a pointer through which a `value` can be read or written.
    #[inline(always)]
    pub(super) fn accesses(&self, index: usize, value: Type) -> Result<(), Error> {
        match self.module.kind(self.ty(index)) {
            TypeKind::Pointer { pointee, .. } if value != Type::VOID && pointee.is_none_or(|it| it == value) => {
                self.require(index, !self.module.is_runtime_sized(value), "a pointer to something of a known size")
            }
            _ => Err(self.wrong_operand(index, &format!("a pointer to {}", self.module.type_name(value)))),
        }
    }

    #[inline]
    pub(super) fn writable(&self, index: usize) -> Result<(), Error> {
        use StorageClass as S;
        let class = self.module.storage_class(self.ty(index));
        let is_fixed =
            matches!(class, Some(S::UniformConstant | S::Input | S::PushConstant | S::ShaderRecordBufferKHR));
        self.require(index, !is_fixed, "a pointer to memory that can be written")
    }

    /// Masks from operand `first` on, whose only values are scopes.
    #[inline]
    fn memory_operands(&self, first: usize) -> Result<(), Error> {
        let mut scopes = (first..self.operands.len()).filter(|&index| self.operands[index].is_value());
        scopes.try_for_each(|index| self.require_rule(index, Rule::IntScalar))
    }

    fn type_operand(&self, index: usize) -> Option<Type> {
        if let Some(&Operand::Type(ty)) = self.operands.get(index) { Some(ty) } else { None }
    }

    /// The part of `ty` that a chain leads to. Operands from `first_integer` on are integers, and select from `first_index` on.
    #[inline]
    fn follow(&self, mut ty: Type, first_integer: usize, first_index: usize) -> Result<Type, Error> {
        for (index, &operand) in self.operands.iter().enumerate().skip(first_integer) {
            self.require(index, self.is_int_scalar(self.ty(index)), "an integer")?;
            if index >= first_index {
                ty = self.part(ty, index, self.module.number(operand))?;
            }
        }
        Ok(ty)
    }

    fn untyped_access_chain(&self, first_index: usize) -> Result<(), Error> {
        self.follow(self.type_operand(0).ok_or_else(|| self.wrong_operand(0, "a type"))?, 2, first_index)?;
        self.require_rule(1, Rule::Pointer)?;
        let same_class = self.module.storage_class(self.result) == self.module.storage_class(self.ty(1));
        self.require_result(
            same_class && self.module.pointee(self.result).is_none(),
            "an untyped pointer to the same memory",
        )
    }

    pub(super) fn access_chain(&self, first_index: usize) -> Result<(), Error> {
        let TypeKind::Pointer { class, pointee: Some(base), .. } = self.module.kind(self.ty(0)) else {
            return Err(self.wrong_operand(0, "a typed pointer"));
        };
        let ty = self.follow(base, 1, first_index)?;
        match self.module.kind(self.result) {
            TypeKind::Pointer { class: found, pointee, .. } if found == class && pointee == Some(ty) => Ok(()),
            _ => Err(self.wrong_result(&format!("ptr<{class},{}>", self.module.type_name(ty)))),
        }
    }

    /// The type of the part of `composite` that operand `index` selects.
    #[inline]
    pub(super) fn part(&self, composite: Type, index: usize, number: Option<u32>) -> Result<Type, Error> {
        let part = self.module.part_type(composite, number);
        part.ok_or_else(|| self.wrong_operand(index, &format!("an index into {}", self.module.type_name(composite))))
    }

    fn variable(&self) -> Result<(), Error> {
        let (is_untyped, class) = (self.op.code() == C::UntypedVariableKHR, StorageClass::Function);
        let is_local = self.module.storage_class(self.result) == Some(class)
            && self.module.pointee(self.result).is_none() == is_untyped;
        let contents = if is_untyped { self.type_operand(1) } else { self.module.pointee(self.result) };
        let contents = contents.filter(|&it| is_local && it != Type::VOID && !self.module.is_runtime_sized(it));
        let contents = contents.ok_or_else(|| self.wrong_result("a pointer to Function memory of a known size"))?;
        self.require(0, self.operands.first() == Some(&Operand::Literal(class.0)), "the storage class Function")?;
        let index = 1 + usize::from(is_untyped);
        let Some(initializer) = self.operands.get(index) else { return Ok(()) };
        self.require(index, initializer.local().is_none(), "a constant or a global")?;
        self.require_type(index, contents)
    }

    fn call(&self) -> Result<(), Error> {
        let Some(&Operand::Function(callee)) = self.operands.first() else {
            return Err(self.wrong_operand(0, "a function"));
        };
        let callee = &self.module.functions[callee];
        let (given, taken) = (self.operands.len() - 1, callee.parameters.len());
        if given != taken {
            return Err(Error::invalid(format!("the call passes {given} arguments, but the function takes {taken}")));
        }
        callee.parameters.iter().enumerate().try_for_each(|(index, &ty)| self.require_type(index + 1, ty))?;
        self.require_result_type(callee.result)
    }

    fn copy(&self) -> Result<(), Error> {
        let copied = self.module.pointee(self.ty(0)).or(self.module.pointee(self.ty(1)));
        let copied = copied.ok_or_else(|| self.wrong_operand(0, "a typed pointer"))?;
        self.accesses(0, copied)?;
        self.accesses(1, copied)?;
        self.writable(0).and_then(|()| self.memory_operands(2))
    }

    fn sized_copy(&self) -> Result<(), Error> {
        self.signature((Rule::Any, &[Rule::Pointer, Rule::Pointer]))?;
        self.writable(0).and_then(|()| self.memory_operands(2))
    }

    /// Operand `index` selects the member of `block`.
    fn array_length(&self, block: Option<Type>, index: usize) -> Result<(), Error> {
        let block = block.filter(|&block| self.module.as_struct(block).is_some());
        let block = block.ok_or_else(|| self.wrong_operand(0, "a pointer to a struct"))?;
        let array = self.part(block, index, self.operands.get(index).and_then(|index| index.literal()))?;
        let is_runtime = matches!(self.module.kind(array), TypeKind::Array { length: None, .. });
        self.require(index, is_runtime, "a runtime array")?;
        self.require_result(self.is_int_scalar(self.result), "an integer")
    }

    /// A pointer to a `value` that fits `rule`, then a scope and semantics up to `first_value`, then values.
    fn atomic(&self, value: Type, rule: Rule, first_value: usize) -> Result<(), Error> {
        self.accesses(0, value)?;
        let is_number = self.fits(value, Rule::IntScalar) || self.fits(value, Rule::Floats(self.module.lanes(value)));
        self.require(0, is_number && self.fits(value, rule), "a pointer to a number that this operation works on")?;
        if self.op.code() != C::AtomicLoad {
            self.writable(0)?;
        }
        (1..first_value).try_for_each(|index| self.require_rule(index, Rule::IntScalar))?;
        (first_value..self.operands.len()).try_for_each(|index| self.require_type(index, value))
    }
}
