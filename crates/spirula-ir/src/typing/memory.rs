//! Variables, loads, stores, access chains, atomics and calls.

use spirula_grammar::{Code as C, StorageClass};

use super::Check;
use crate::{Error, Operand, Type, TypeKind};

impl Check<'_> {
    #[inline]
    pub(super) fn memory(&self) -> Option<Result<(), Error>> {
        Some(match self.op.code() {
            C::Load => self.accesses(0, self.result),
            C::Store => self.accesses(0, self.ty(1)),
            C::AccessChain | C::InBoundsAccessChain => self.access_chain(1),
            C::PtrAccessChain | C::InBoundsPtrAccessChain => self.access_chain(2),
            C::Variable => self.variable(),
            C::FunctionCall => self.call(),
            C::CopyMemory => self.copy(),
            C::ArrayLength => self.array_length(),
            C::AtomicLoad | C::AtomicIIncrement | C::AtomicIDecrement => self.atomic(self.result, 3),
            C::AtomicStore => self.atomic(self.ty(3), 3),
            C::AtomicCompareExchange | C::AtomicCompareExchangeWeak => self.atomic(self.result, 4),
            C::AtomicExchange | C::AtomicFAddEXT | C::AtomicFMinEXT | C::AtomicFMaxEXT => self.atomic(self.result, 3),
            code if (C::AtomicIAdd..=C::AtomicXor).contains(&code) => self.atomic(self.result, 3),
            _ => return None,
        })
    }

    /// The operand is a pointer through which a `value` can be read or written.
    #[inline]
    fn accesses(&self, index: usize, value: Type) -> Result<(), Error> {
        match self.module.kind(self.ty(index)) {
            TypeKind::Pointer { pointee, .. } if value != Type::VOID && pointee.is_none_or(|it| it == value) => Ok(()),
            _ => Err(self.wrong_operand(index, &format!("a pointer to {}", self.module.type_name(value)))),
        }
    }

    fn access_chain(&self, first_index: usize) -> Result<(), Error> {
        let TypeKind::Pointer { class, pointee: Some(mut ty), .. } = self.module.kind(self.ty(0)) else {
            return Err(self.wrong_operand(0, "a typed pointer"));
        };
        for (index, &operand) in self.operands.iter().enumerate().skip(1) {
            self.require(index, self.is_int_scalar(self.ty(index)), "an integer")?;
            if index >= first_index {
                ty = self.part(ty, index, self.module.number(operand))?;
            }
        }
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
        let is_local = self.module.storage_class(self.result) == Some(StorageClass::Function);
        let contents = self.module.pointee(self.result).filter(|&contents| is_local && contents != Type::VOID);
        let contents = contents.ok_or_else(|| self.wrong_result("a pointer to Function memory"))?;
        if self.operands.len() > 1 { self.require_type(1, contents) } else { Ok(()) }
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
        self.accesses(0, copied).and_then(|()| self.accesses(1, copied))
    }

    fn array_length(&self) -> Result<(), Error> {
        let block = self.module.pointee(self.ty(0)).filter(|&block| self.module.as_struct(block).is_some());
        let block = block.ok_or_else(|| self.wrong_operand(0, "a pointer to a struct"))?;
        let array = self.part(block, 1, self.operands.get(1).and_then(|index| index.literal()))?;
        self.require(1, matches!(self.module.kind(array), TypeKind::Array { length: None, .. }), "a runtime array")?;
        self.require_result(self.is_int_scalar(self.result), "an integer")
    }

    /// A pointer, then a scope and semantics up to `first_value`, then values.
    fn atomic(&self, value: Type, first_value: usize) -> Result<(), Error> {
        self.accesses(0, value)?;
        self.require(0, self.module.bits(value).is_some(), "a pointer to a number")?;
        (1..first_value).try_for_each(|index| self.require(index, self.is_int_scalar(self.ty(index)), "an integer"))?;
        (first_value..self.operands.len()).try_for_each(|index| self.require_type(index, value))
    }
}
