//! Undefined values, hints, clocks and interlocks.

use spirula_grammar::{Code, ExecutionMode, Scope};

use super::InstRule;
use super::operands::{BOOL, INT, UINT, UINT32};
use crate::fault::Check;
use crate::module::{Derived, EntryPoint, Inst, Module};

const RESULT: &str = "misc.result-type";
const OPERAND: &str = "misc.operand-type";

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::Undef | Code::PoisonKHR => undefined,

        Code::AssumeTrueKHR => |inst| inst.operand_is(0, BOOL, OPERAND).map(drop),
        Code::ExpectKHR => expect,
        Code::ReadClockKHR => clock,
        Code::BeginInvocationInterlockEXT | Code::EndInvocationInterlockEXT => interlock,
        _ => return None,
    })
}

fn undefined(inst: Inst<'_>) -> Check {
    ensure!(!inst.ty().is_void(), inst, RESULT, "the result type of {} cannot be void", inst.code());
    Ok(())
}

fn expect(inst: Inst<'_>) -> Check {
    let ty = inst.ty();
    let is_allowed = INT.or_vector().admits(ty) || ty.is_bool_or_vector();
    ensure!(is_allowed, inst, RESULT, "OpExpectKHR takes integers, booleans and vectors of them, but not {ty}");
    (0..2).try_for_each(|index| inst.operand_has(index, ty, OPERAND))
}

fn clock(inst: Inst<'_>) -> Check {
    let (module, ty) = (inst.module, inst.ty());
    if let Some(scope) = inst.scope(inst.arg(0))? {
        let is_allowed = match scope {
            Scope::Subgroup | Scope::Device => true,
            Scope::Workgroup => !module.is_vulkan(),
            _ => !module.is_vulkan() && !module.is_opencl(),
        };
        let rule = ("misc.clock-scope", "StandaloneSpirv-OpReadClockKHR-04652");
        ensure!(is_allowed, inst, rule, "{} has no clock of the scope {scope}", module.options.target_env);
    }
    let is_allowed = UINT.bits(64).admits(ty) || UINT32.vector_of(2).admits(ty);
    ensure!(is_allowed, inst, RESULT, "a clock's type is one 64-bit or two 32-bit unsigned integers, but not {ty}");
    Ok(())
}

/// For each function, an entry point that reaches it and has no interlock mode.
struct Unlocked(Vec<Option<EntryPoint>>);

impl Derived for Unlocked {
    fn derive(module: &Module<'_>) -> Self {
        let modes = ExecutionMode::PixelInterlockOrderedEXT.0..=ExecutionMode::ShadingRateInterlockUnorderedEXT.0;
        Self(module.reached_from(|it| !modes.clone().any(|mode| it.has_mode(module, ExecutionMode(mode)))))
    }
}

fn interlock(inst: Inst<'_>) -> Check {
    inst.only_in(models![Fragment], "misc.interlock")?;
    if let Some(entry_point) = inst.function_index().and_then(|index| inst.module.derived::<Unlocked>().0[index]) {
        let name = inst.code();
        fail!(inst, "misc.interlock", see entry_point, "an entry point that reaches {name} needs an interlock mode");
    }
    Ok(())
}
