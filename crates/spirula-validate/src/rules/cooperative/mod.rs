//! Operations on cooperative matrices and vectors, other than plain arithmetic and conversions.

mod elements;
mod matrix_memory;
mod vectors;

use spirula_grammar::{Code, StorageClass};

use super::InstRule;
use super::memory::readable_pointer;
use crate::fault::{Check, Rule};
use crate::module::{Inst, Type};

const TYPE: &str = "cooperative.type";
const OPERAND: &str = "cooperative.operand-type";
const POINTER: &str = "cooperative.pointer";

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::CooperativeMatrixLoadKHR | Code::CooperativeMatrixStoreKHR => matrix_memory::khr,
        Code::CooperativeMatrixLoadNV | Code::CooperativeMatrixStoreNV => matrix_memory::nv,
        Code::CooperativeMatrixLoadTensorNV | Code::CooperativeMatrixStoreTensorNV => matrix_memory::tensor,
        Code::CooperativeMatrixLengthKHR => |inst| elements::length(inst, Code::TypeCooperativeMatrixKHR),
        Code::CooperativeMatrixLengthNV => |inst| elements::length(inst, Code::TypeCooperativeMatrixNV),
        Code::CooperativeMatrixGetCoordinateEXT => elements::coordinate,
        Code::CooperativeMatrixReduceEXT => elements::reduce,
        Code::CooperativeMatrixPerElementOpEXT => elements::per_element,
        Code::CooperativeVectorLoadNV | Code::CooperativeVectorStoreNV => vectors::load_or_store,
        Code::CooperativeVectorMatrixMulNV | Code::CooperativeVectorMatrixMulAddNV => vectors::multiply,
        Code::CooperativeVectorOuterProductAccumulateNV => vectors::outer_product,
        Code::CooperativeVectorReduceSumAccumulateNV => vectors::sum,
        _ => return None,
    })
}

/// Requires a type to be declared by this opcode, and returns it.
fn of_sort<'a>(inst: Inst<'a>, ty: Type<'a>, sort: Code) -> Check<Type<'a>> {
    ensure!(ty.code() == sort, inst, TYPE, "{} needs an {sort}, but has {ty}", inst.name());
    Ok(ty)
}

/// Requires an operand to point into memory that invocations share, and gives its type.
fn shared_pointer(inst: Inst<'_>, index: usize, rule: impl Into<Rule>) -> Check<Type<'_>> {
    let ty = readable_pointer(inst, index)?;
    match ty.storage_class() {
        Some(StorageClass::Workgroup | StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer) => Ok(ty),
        _ => {
            let must = format_args!("point into Workgroup, StorageBuffer or PhysicalStorageBuffer");
            Err(inst.wrong_operand(index, must, rule))
        }
    }
}

fn constant(inst: Inst<'_>, index: usize) -> Check {
    let operand = inst.operand(index);
    ensure!(
        operand.is_constant(),
        inst,
        "cooperative.constant",
        "{} of {} must be a constant, unlike {operand}",
        inst.arg_name(index),
        inst.name()
    );
    Ok(())
}

/// The type of a function that an instruction calls back.
#[derive(Clone, Copy)]
struct Signature<'a>(Inst<'a>);

const CALLBACK: &str = "cooperative.callback";

impl<'a> Signature<'a> {
    fn of(inst: Inst<'a>, function: Inst<'a>) -> Check<Self> {
        ensure!(function.code() == Code::Function, inst, CALLBACK, "{function} must be a function");
        Ok(Self(function.operand(1)))
    }

    fn result(self) -> Type<'a> {
        self.0.type_arg(0)
    }

    fn parameter(self, index: usize) -> Type<'a> {
        self.0.type_arg(index + 1)
    }

    fn count(self) -> usize {
        self.0.args_from(1).len()
    }
}
