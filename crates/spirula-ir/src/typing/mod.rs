//! The types that each operation takes and gives. The lift, the builder and the verifier all ask here.
//!
//! These rules are as strict as later stages need, which is less than a validator is.

mod alike;
mod composite;
mod declarations;
mod exact;
mod grammar;
mod image;
mod infer;
mod memory;
mod signatures;

use spirula_grammar::{Code, GlslStd450};

use crate::{Error, Module, Op, OpSet, Operand, Type, TypeKind, View};
pub(crate) use alike::alike;
pub(crate) use grammar::{check_mask, check_parameters, is_extended};

impl View<'_> {
    /// Checks a core or GLSL.std.450 operation whose operands are laid out as the grammar says.
    pub fn check_operation(self, op: Op, result: Type, operands: &[Operand]) -> Result<(), Error> {
        let check = Check { view: self, module: self.module, op, result, operands };
        let code = op.code();
        if !names_types(code) && !names_functions(code) {
            let is_plain = |&operand: &Operand| operand.literal().is_some() || self.type_of(operand) != Type::VOID;
            if let Some(index) = operands.iter().position(|operand| !is_plain(operand)) {
                return Err(check.wrong_operand(index, "a value"));
            }
        }
        let has_value = matches!(op, Op::Std(_)) || code.has_result_type();
        if has_value == (result == Type::VOID) && code != Code::FunctionCall && !is_extended(code) {
            return Err(check.wrong_result(if has_value { "a value" } else { "void" }));
        }
        self.check_types(op, result, operands)
    }

    /// The rules of each operation, once it is known to have a result where it should, and the right kind of operands.
    pub(crate) fn check_types(self, op: Op, result: Type, operands: &[Operand]) -> Result<(), Error> {
        let check = Check { view: self, module: self.module, op, result, operands };
        if let Some(signature) = signatures::of(op) {
            return check.signature(signature);
        }
        match op {
            Op::Std(op) => check.std_with_two_results(op.get()),
            _ => check.composite().or_else(|| check.memory()).or_else(|| check.image()).unwrap_or(Ok(())),
        }
    }

    /// Checks the values that an exit, a loop or a case passes to receivers of these types.
    pub fn check_arguments(
        self,
        arguments: &[Operand],
        types: impl ExactSizeIterator<Item = Type>,
    ) -> Result<(), Error> {
        let (given, taken) = (arguments.len(), types.len());
        if given != taken {
            return Err(Error::invalid(format!("{given} values are passed, but {taken} are received")));
        }
        let found = arguments.iter().map(|&argument| self.type_of(argument));
        match found.zip(types).enumerate().find(|(_, (found, wanted))| found != wanted) {
            None => Ok(()),
            Some((index, (found, wanted))) => Err(Error::invalid(format!(
                "wrong type: passed value {} is of type {}, but must be {}",
                index + 1,
                self.module.type_name(found),
                self.module.type_name(wanted)
            ))),
        }
    }

    /// Checks the operands of a return from a function whose result type is `result`.
    pub fn check_return(self, result: Type, operands: &[Operand]) -> Result<(), Error> {
        match operands.first().map_or(Type::VOID, |&value| self.type_of(value)) {
            found if found == result => Ok(()),
            found => Err(Error::invalid(format!(
                "wrong type: the function must return {}, but returns {}",
                self.module.type_name(result),
                self.module.type_name(found)
            ))),
        }
    }
}

/// Whether operands of the instruction may be types, strings or instructions with no value.
fn names_types(code: Code) -> bool {
    matches!(
        code,
        Code::ExtInst
            | Code::ExtInstWithForwardRefsKHR
            | Code::UntypedVariableKHR
            | Code::UntypedAccessChainKHR
            | Code::UntypedInBoundsAccessChainKHR
            | Code::UntypedPtrAccessChainKHR
            | Code::UntypedInBoundsPtrAccessChainKHR
            | Code::UntypedArrayLengthKHR
            | Code::UntypedImageTexelPointerEXT
            | Code::CooperativeMatrixLengthKHR
            | Code::CooperativeMatrixLengthNV
            | Code::AbortKHR
    )
}

/// The instructions that may run a function that is one of their operands.
const CALLS: [Code; 4] = [
    Code::FunctionCall,
    Code::CooperativeMatrixPerElementOpEXT,
    Code::CooperativeMatrixReduceEXT,
    Code::CooperativeMatrixLoadTensorNV,
];
/// The operations, other than a call, that are given a function.
pub const TAKE_CALLBACKS: OpSet = OpSet::codes(CALLS.split_at(1).1);
pub(crate) const NAME_FUNCTIONS: OpSet = OpSet::codes(&CALLS);

#[inline]
pub(crate) fn names_functions(code: Code) -> bool {
    CALLS.contains(&code)
}

#[derive(Clone, Copy)]
struct Check<'a> {
    view: View<'a>,
    module: &'a Module,
    op: Op,
    result: Type,
    operands: &'a [Operand],
}

impl Check<'_> {
    /// The type of an operand; `void` if it is missing or not a value.
    #[inline]
    fn ty(&self, index: usize) -> Type {
        self.operands.get(index).map_or(Type::VOID, |&operand| self.view.type_of(operand))
    }

    #[inline]
    fn require(&self, index: usize, holds: bool, expected: &str) -> Result<(), Error> {
        if holds { Ok(()) } else { Err(self.wrong_operand(index, expected)) }
    }

    #[inline]
    fn require_type(&self, index: usize, expected: Type) -> Result<(), Error> {
        if self.ty(index) == expected {
            return Ok(());
        }
        Err(self.wrong_operand(index, &self.module.type_name(expected).to_string()))
    }

    #[inline]
    fn require_result(&self, holds: bool, expected: &str) -> Result<(), Error> {
        if holds { Ok(()) } else { Err(self.wrong_result(expected)) }
    }

    #[inline]
    fn require_result_type(&self, expected: Type) -> Result<(), Error> {
        if self.result == expected {
            Ok(())
        } else {
            Err(self.wrong_result(&self.module.type_name(expected).to_string()))
        }
    }

    #[inline]
    fn is_int_scalar(&self, ty: Type) -> bool {
        matches!(self.module.kind(ty), TypeKind::Int { .. })
    }

    #[cold]
    fn wrong_operand(&self, index: usize, expected: &str) -> Error {
        let found = match self.operands.get(index) {
            None => "missing".into(),
            Some(Operand::Type(_)) => "a type".into(),
            Some(Operand::Function(_)) => "a function".into(),
            Some(Operand::String(_) | Operand::Text(_)) => "a string".into(),
            Some(Operand::Literal(word)) => word.to_string(),
            Some(_) => format!("of type {}", self.module.type_name(self.ty(index))),
        };
        Error::invalid(format!("wrong type: operand {} of {} is {found}, but must be {expected}", index + 1, self.op))
    }

    #[cold]
    fn wrong_result(&self, expected: &str) -> Error {
        let found = self.module.type_name(self.result);
        Error::invalid(format!("wrong type: the result of {} is of type {found}, but must be {expected}", self.op))
    }

    /// `Modf` and `Frexp`, in their forms with a pointer and with a struct.
    fn std_with_two_results(&self, op: GlslStd450) -> Result<(), Error> {
        let value = self.ty(0);
        self.require_rule(0, signatures::Rule::Float)?;
        let second = match (op, self.module.members(self.result)) {
            (GlslStd450::Modf | GlslStd450::Frexp, _) if self.result == value => self.module.pointee(self.ty(1)),
            (GlslStd450::ModfStruct | GlslStd450::FrexpStruct, [first, second]) if first.ty == value => Some(second.ty),
            _ => None,
        };
        let fits = second.is_some_and(|second| match op {
            GlslStd450::Modf | GlslStd450::ModfStruct => second == value,
            _ => self.fits(second, signatures::Rule::Ints(self.module.lanes(value))),
        });
        self.require_result(fits, "the two parts of its operand")?;
        self.writable(1)
    }
}
