//! `FPFastMathDefault`, and the older ways to control floats that it replaces.

use rustc_hash::FxHashSet;
use spirula_grammar::{Code, Decoration as D, ExecutionMode as E, FPFastMathMode as F};

use super::OPERAND;
use crate::fault::Check;
use crate::module::{EntryPoint, Inst, Module};
use crate::rules::annotations::fast_math_flags;
use crate::rules::operands::INT32;

pub(super) fn operands(inst: Inst<'_>) -> Check {
    ensure!(inst.type_arg(2).is_float(), inst, OPERAND, "{} must be a scalar float type", inst.operand(2));
    let constant = inst.operand(3);
    let Some(flags) = constant.int_value().filter(|_| INT32.admits(constant.ty())).map(|bits| F(bits as u32)) else {
        fail!(inst, OPERAND, "the flags {constant} must be a 32-bit integer constant that cannot be specialized")
    };
    let is_known = flags.bits().all(|bit| bit.entry().is_some());
    ensure!(is_known, inst, OPERAND, "{constant} is {:#x}, which has bits that are not fast-math flags", flags.0);
    ensure!(!flags.contains(F::Fast), inst, OPERAND, "the default flags {constant} cannot include Fast");
    fast_math_flags(inst, flags)
}

pub(super) fn conflicts(module: &Module<'_>, entry_point: EntryPoint) -> Check {
    let Some(default) = entry_point.mode(module, E::FPFastMathDefault) else { return Ok(()) };
    let older = [E::ContractionOff, E::SignedZeroInfNanPreserve].iter().find_map(|&it| entry_point.mode(module, it));
    older.map_or(Ok(()), |older| super::conflict(default, older))
}

pub(super) fn decorations(module: &Module<'_>) -> Check {
    let reached = module.reached_from(|it| it.has_mode(module, E::FPFastMathDefault));
    let mut seen = FxHashSet::default();
    for decorated in module.all_decorations() {
        let name = match decorated.decoration {
            D::NoContraction => "NoContraction",
            D::FPFastMathMode if F(decorated.value).contains(F::Fast) => "the flag Fast",
            _ => continue,
        };
        // A constant belongs to the functions that use it.
        let target = module.def(decorated.target);
        let mut pending = vec![target];
        while let Some(inst) = pending.pop() {
            match inst.function_index().map(|function| reached[function]) {
                Some(Some(entry_point)) => fail!(
                    decorated,
                    "mode.fast-math",
                    see entry_point,
                    "{target} cannot have {name}, since an entry point with FPFastMathDefault reaches it"
                ),
                None if seen.insert(inst.id()) => {
                    pending.extend(inst.uses().map(|it| it.user).filter(|it| it.code() != Code::Function))
                }
                _ => {}
            }
        }
    }
    Ok(())
}
