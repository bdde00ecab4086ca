//! The instructions by which a geometry shader emits vertices.

use spirula_grammar::Code;

use super::InstRule;
use super::operands::INT;
use super::signature::Want;
use crate::fault::Check;
use crate::module::Inst;

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    match code {
        Code::EmitVertex | Code::EndPrimitive | Code::EmitStreamVertex | Code::EndStreamPrimitive => Some(emit),
        _ => None,
    }
}

fn emit(inst: Inst<'_>) -> Check {
    inst.takes(0, &[Want::Constant(INT)], "primitive.stream")?;
    inst.only_in(models![Geometry], "primitive.stage")
}
