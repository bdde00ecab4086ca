//! What SPIR-V 1.4 added for whole composites and for constants, spelled out for earlier versions.

use spirula_grammar::Code;

use super::for_each_body;
use crate::limits::Budget;
use crate::{Body, Constant, ConstantKind, Error, Local, Module, Notes, Operand, Type, TypeKind, View};

pub(super) fn expand(module: &mut Module) -> Result<(), Error> {
    module.constants.keys().for_each(|constant| expand_constant(module, constant));
    let mut budget = Budget::for_size(module.size());
    for_each_body(module, |module, body| {
        for local in std::mem::take(&mut body.order) {
            let notes = body.notes(local).place();
            let expanded = Expander { module, body, notes, budget: &mut budget }.instruction(local);
            expanded.map_err(|error| error.at(notes.offset))?;
            body.order.push(local);
        }
        Ok(())
    })
}

fn expand_constant(module: &mut Module, constant: Constant) {
    let (ty, ConstantKind::Operation(code, operands)) =
        (module.constants[constant].ty, module.constants[constant].kind)
    else {
        return;
    };
    let type_of = |operand: Operand| operand.constant().map_or(Type::VOID, |it| module.constants[it].ty);
    let (code, operands) = match (code, module.list(operands)) {
        (Code::Select, &[condition, a, b]) if type_of(condition) == Type::BOOL && module.lanes(ty) > 1 => {
            let conditions = module.vector_type(Type::BOOL, module.lanes(ty));
            (code, vec![module.composite(conditions, &vec![condition; module.lanes(ty) as usize]).into(), a, b])
        }
        // Widening without the sign is widening with it, and then masking it away.
        (Code::UConvert, &[value]) => {
            let mask = module.value_mask(type_of(value));
            let value = module.intern_list(&[value]);
            let signed = module.intern_constant(ty, ConstantKind::Operation(Code::SConvert, value));
            (Code::BitwiseAnd, vec![signed.into(), module.splat(ty, mask).into()])
        }
        _ => return,
    };
    module.constants[constant].kind = ConstantKind::Operation(code, module.intern_list(&operands));
}

/// Its recursion follows types, whose depth is limited.
struct Expander<'a> {
    module: &'a mut Module,
    body: &'a mut Body,
    notes: Notes,
    budget: &'a mut Budget,
}

/// An instruction that is yet to be placed.
type Last = (Code, Vec<Operand>);

impl Expander<'_> {
    fn instruction(&mut self, local: Local) -> Result<(), Error> {
        let ty = self.body[local].ty;
        let (code, operands) = match (self.body[local].op.code(), self.body.operands(local)) {
            (Code::CopyLogical, &[value]) => self.copy(ty, value)?,
            (Code::Select, &[condition, a, b]) if self.type_of(condition) == Type::BOOL => {
                self.select(ty, condition, [a, b])?
            }
            _ => return Ok(()),
        };
        self.body.replace(local, code, &operands);
        Ok(())
    }

    fn type_of(&self, operand: Operand) -> Type {
        View { module: self.module, body: self.body }.type_of(operand)
    }

    fn emit(&mut self, code: Code, ty: Type, operands: &[Operand]) -> Operand {
        self.body.append(code.into(), ty, operands, self.notes).into()
    }

    fn part(&mut self, composite: Operand, index: u32) -> Operand {
        let ty = self.module.part_type(self.type_of(composite), Some(index)).unwrap_or(Type::VOID);
        self.emit(Code::CompositeExtract, ty, &[composite, Operand::Literal(index)])
    }

    fn count(&mut self, code: Code, ty: Type) -> Result<u32, Error> {
        let count = self.module.part_count(ty).ok_or_else(|| {
            Error::unsupported(format!("{code} of an array whose length is a specialization constant needs SPIR-V 1.4"))
                .with_help("choose a later target environment")
        })?;
        self.budget.spend(count as usize, "taking composites apart for a version before SPIR-V 1.4")?;
        Ok(count)
    }

    fn copy(&mut self, ty: Type, value: Operand) -> Result<Last, Error> {
        if self.type_of(value) == ty {
            return Ok((Code::CopyObject, vec![value]));
        }
        let mut parts = Vec::new();
        for index in 0..self.count(Code::CopyLogical, ty)? {
            let (mut part, wanted) = (self.part(value, index), self.module.part_type(ty, Some(index)));
            if let Some(wanted) = wanted.filter(|&wanted| wanted != self.type_of(part)) {
                let (code, operands) = self.copy(wanted, part)?;
                part = self.emit(code, wanted, &operands);
            }
            parts.push(part);
        }
        Ok((Code::CompositeConstruct, parts))
    }

    fn select(&mut self, ty: Type, mut condition: Operand, values: [Operand; 2]) -> Result<Last, Error> {
        match self.module.kind(ty) {
            TypeKind::Vector { count, .. } => {
                let conditions = self.module.vector_type(Type::BOOL, count);
                self.budget.spend(count as usize, "giving each component of a select its condition")?;
                condition = self.emit(Code::CompositeConstruct, conditions, &vec![condition; count as usize]);
            }
            TypeKind::Matrix { .. } | TypeKind::Array { .. } | TypeKind::Struct(_) => {
                let mut parts = Vec::new();
                for index in 0..self.count(Code::Select, ty)? {
                    let values = values.map(|value| self.part(value, index));
                    let ty = self.type_of(values[0]);
                    let (code, operands) = self.select(ty, condition, values)?;
                    parts.push(self.emit(code, ty, &operands));
                }
                return Ok((Code::CompositeConstruct, parts));
            }
            _ => {}
        }
        Ok((Code::Select, vec![condition, values[0], values[1]]))
    }
}
