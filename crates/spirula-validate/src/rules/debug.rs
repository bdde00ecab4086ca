//! Names and line numbers.

use spirula_grammar::Code;

use super::InstRule;
use crate::fault::Check;
use crate::module::Inst;

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::MemberName => member_name,
        Code::Line => line,
        _ => return None,
    })
}

fn member_name(inst: Inst<'_>) -> Check {
    let (ty, member) = (inst.type_arg(0), inst.arg(1));
    ensure!(ty.is_struct(), inst, "debug.member-name", "OpMemberName needs a struct type, unlike {}", inst.operand(0));
    ensure!(member < ty.count(), inst, "debug.member-name", "{ty} has no member {member}: it has only {}", ty.count());
    Ok(())
}

fn line(inst: Inst<'_>) -> Check {
    let file = inst.operand(0);
    ensure!(
        file.code() == Code::String,
        inst,
        "debug.line-file",
        "the file of OpLine must be an OpString, unlike {file}"
    );
    Ok(())
}
