//! The instructions whose operands can be told apart only by what comes before them.

use spirula_binary::ErrorKind;
use spirula_grammar::{Code, ShaderDebugInfo};

use crate::fault::Check;
use crate::module::{Inst, Type};

#[inline]
pub(super) fn context(inst: Inst<'_>) -> Check {
    match inst.code() {
        Code::Constant | Code::SpecConstant => constant(inst),
        Code::Switch => switch(inst),
        Code::ExtInstImport => import(inst),
        Code::ExtInst | Code::ExtInstWithForwardRefsKHR => extended(inst),
        _ => Ok(()),
    }
}

/// spirv-val lets the last enumerator of a `DebugTypeEnum` go without its name.
#[cold]
pub(super) fn lacks_only_a_name(inst: Inst<'_>, error: &ErrorKind) -> bool {
    matches!(error, ErrorKind::MissingOperand(..))
        && inst.is_debug_info()
        && inst.arg(1) == ShaderDebugInfo::DebugTypeEnum.0
        && inst.args().len() > 10
}

fn constant(inst: Inst<'_>) -> Check {
    let ty = inst.ty();
    let is_number = (ty.is_int() || ty.is_float()) && ty.inst().offset() < inst.offset();
    ensure!(
        is_number,
        inst,
        "binary.constant-type",
        "the type of {} must be an integer or float type declared before it",
        inst.code()
    );
    let (words, width) = (inst.args().len(), ty.width());
    ensure!(
        words == width.div_ceil(32) as usize,
        inst,
        "binary.operands",
        "the value has {words} words, but {ty} has {width} bits"
    );
    padding(inst, ty, inst.args())
}

fn switch(inst: Inst<'_>) -> Check {
    let (selector, ty) = (inst.operand(0), inst.operand_type(0));
    if inst.args().len() > 2 {
        let is_integer = ty.is_int() && selector.offset() < inst.offset();
        ensure!(
            is_integer,
            inst,
            "cfg.selector",
            "the selector {selector} must be an integer defined before the switch"
        );
        let words = ty.width().div_ceil(32).max(1) as usize;
        inst.args_from(2).chunks_exact(words + 1).try_for_each(|case| padding(inst, ty, &case[..words]))?;
    }
    Ok(())
}

/// The unused bits of a literal's last word extend its sign if it has one, and are otherwise zero.
fn padding(inst: Inst<'_>, ty: Type<'_>, literal: &[u32]) -> Check {
    let (Some(&last), unused @ 1..32) = (literal.last(), 32 - ty.width() % 32) else { return Ok(()) };
    let (extended, how) = match ty.is_signed() {
        true => (((last << unused) as i32 >> unused) as u32, "copies of its sign"),
        false => (last << unused >> unused, "zeros"),
    };
    ensure!(last == extended, inst, "binary.literal-padding", "a literal of the type {ty} must be padded with {how}");
    Ok(())
}

fn import(inst: Inst<'_>) -> Check {
    let is_known = inst.module.import(inst.id()).is_none_or(|import| import.set.is_some() || import.is_non_semantic);
    ensure!(is_known, inst, "binary.extended-set", "there is no extended instruction set \"{}\"", inst.string(0).0);
    Ok(())
}

fn extended(inst: Inst<'_>) -> Check {
    let (set, number) = (inst.operand(0), inst.arg(1));
    let Some(import) = inst.import().filter(|_| set.offset() < inst.offset()) else {
        fail!(inst, "binary.extended-set", "the set {set} must come from an earlier OpExtInstImport");
    };
    let is_known = import.is_non_semantic || import.set.is_some_and(|set| set.table().by_value(number).is_some());
    ensure!(is_known, inst, "binary.extended-instruction", "the set {set} has no instruction {number}");
    Ok(())
}
