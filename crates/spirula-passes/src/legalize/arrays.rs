//! Fills arrays element by element, for targets that have neither constructors nor constants for them.

use spirula_grammar::Code;
use spirula_ir::limits::Budget;
use spirula_ir::{ConstantKind, Error, Local, Module, Operand, Type, TypeKind};

use super::accesses::counted_parts;
use crate::rewrite::{Action, Operands, Rewriter, all, rewrite};

/// For each type, whether it is an array or has one inside.
pub fn types_with_arrays(module: &Module) -> Vec<bool> {
    let mut has = vec![false; module.type_count()];
    for &declaration in module.declarations() {
        if let Operand::Type(ty) = declaration {
            has[ty.index()] = matches!(module.kind(ty), TypeKind::Array { .. })
                || module.members(ty).iter().any(|member| has[member.ty.index()]);
        }
    }
    has
}

/// Turns each constructor and constant that holds an array into insertions, starting from an undefined value.
pub fn insert_array_elements(module: &mut Module) -> Result<(), Error> {
    let mut filler = Filler { has_array: types_with_arrays(module), budget: Budget::for_size(module.size()) };
    let mut initializers = Vec::<(Local, Operand)>::new();
    rewrite(module, all, |rw, local| {
        let (inst, mut operands) = (rw.body[local], rw.operands(local));
        if inst.op.code() == Code::Variable {
            if let Some(&value) = operands.get(1).filter(|&&value| filler.is_array_constant(rw, value)) {
                initializers.push((local, value));
                rw.body.set_operands(local, &operands[..1]);
            }
            return Ok(Action::Keep);
        }
        for (variable, value) in initializers.drain(..) {
            let value = filler.value(rw, value)?;
            rw.emit(Code::Store, Type::VOID, &[variable.into(), value]);
        }
        // Nothing can stand before a case.
        if !inst.op.separates_regions() {
            for (index, operand) in operands.iter_mut().enumerate() {
                *operand = filler.value(rw, *operand)?;
                rw.body.operands_mut(local)[index] = *operand;
            }
        }
        if inst.op.code() == Code::CompositeConstruct && filler.has_array[inst.ty.index()] {
            return Ok(Action::Alias(fill(rw, inst.ty, &operands)));
        }
        Ok(Action::Keep)
    })
}

struct Filler {
    has_array: Vec<bool>,
    budget: Budget,
}

impl Filler {
    fn is_array_constant(&self, module: &Module, operand: Operand) -> bool {
        let data = operand.constant().map(|constant| module.constants[constant]);
        data.is_some_and(|data| {
            self.has_array[data.ty.index()] && matches!(data.kind, ConstantKind::Composite(_) | ConstantKind::Null)
        })
    }

    /// Recursion is bounded by the depth of types.
    fn value(&mut self, rw: &mut Rewriter<'_>, operand: Operand) -> Result<Operand, Error> {
        let Some(constant) = operand.constant().filter(|_| self.is_array_constant(rw, operand)) else {
            return Ok(operand);
        };
        let (data, mut parts) = (rw.constants[constant], Operands::new());
        for index in 0..counted_parts(rw, data.ty, &mut self.budget)? {
            let ty = rw.part_type(data.ty, Some(index)).unwrap_or(Type::VOID);
            let part = rw.list(data.kind.operands()).get(index as usize).copied();
            let part = part.unwrap_or_else(|| rw.zero(ty).into());
            parts.push(self.value(rw, part)?);
        }
        Ok(fill(rw, data.ty, &parts))
    }
}

fn fill(rw: &mut Rewriter<'_>, ty: Type, parts: &[Operand]) -> Operand {
    let empty = rw.intern_constant(ty, ConstantKind::Undefined).into();
    (0..).zip(parts).fold(empty, |whole, (index, &part)| {
        rw.emit(Code::CompositeInsert, ty, &[part, whole, Operand::Literal(index)])
    })
}
