//! The operands of control-flow instructions, and their places in a block.

use spirula_grammar::{AddressingModel, Capability, Code, LoopControl, StorageClass};

use crate::fault::Check;
use crate::module::{Inst, Module};
use crate::rules::InstRule;
use crate::rules::operands::{BOOL, INT};

const PLACE: &str = "cfg.place-in-block";

pub(in crate::rules) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::Label => block_start,
        Code::Phi => phi,
        Code::SelectionMerge => |inst| precedes(inst, [Code::BranchConditional, Code::Switch]),
        Code::LoopMerge => loop_merge,
        Code::BranchConditional => conditional_branch,
        Code::Switch => switch,
        Code::Return | Code::ReturnValue => leave,
        Code::LifetimeStart | Code::LifetimeStop => lifetime,
        _ => return None,
    })
}

/// Whether it may stand among a block's leading phis or variables.
pub(super) fn is_annotation(inst: Inst<'_>) -> bool {
    matches!(inst.code(), Code::Line | Code::NoLine) || (inst.is_debug_info() && !inst.is_non_semantic())
}

/// The first block starts with its function's variables, and every other with its phis.
fn block_start(label: Inst<'_>) -> Check {
    let module = label.module;
    let Some(index) = module.definition(label.id()).block() else { return Ok(()) };
    let block = module.blocks[index];
    let is_first = module.functions[block.function as usize].blocks.start == index;
    let mut is_leading = true;
    for inst in module.between(label.next().offset(), block.terminator) {
        match inst.code() {
            Code::Phi => {
                ensure!(!is_first, inst, PLACE, "a function's first block cannot have a phi");
                ensure!(is_leading, inst, PLACE, "a phi must come before all other instructions of its block");
            }
            Code::Variable | Code::UntypedVariableKHR if inst.storage_class() == Some(StorageClass::Function) => {
                ensure!(
                    is_first && is_leading,
                    inst,
                    PLACE,
                    "a local variable must come at the start of its function's first block"
                );
            }
            _ => is_leading = is_leading && is_annotation(inst),
        }
    }
    Ok(())
}

fn phi(inst: Inst<'_>) -> Check {
    let (module, ty, rule) = (inst.module, inst.ty(), "phi.result-type");
    ensure!(!ty.is_void(), inst, rule, "a phi cannot have the type {ty}");
    ensure!(
        !ty.is_pointer() || may_select_pointers(module),
        inst,
        rule,
        "a phi of the pointer type {ty} needs the capability VariablePointers or VariablePointersStorageBuffer"
    );
    let is_handle = match ty.code() {
        Code::TypeImage | Code::TypeSampler => module.has(Capability::Shader),
        code => code == Code::TypeSampledImage,
    };
    let is_allowed = module.options.before_hlsl_legalization || module.has(Capability::BindlessTextureNV);
    ensure!(!is_handle || is_allowed, inst, rule, "a phi cannot choose between images or samplers, such as {ty}");
    Ok(())
}

fn may_select_pointers(module: &Module<'_>) -> bool {
    module.addressing_model != AddressingModel::Logical || module.has(Capability::VariablePointersStorageBuffer)
}

fn precedes(inst: Inst<'_>, [first, second]: [Code; 2]) -> Check {
    let next = inst.next().code();
    ensure!(next == first || next == second, inst, PLACE, "{inst} must stand just before an {first} or an {second}");
    Ok(())
}

fn loop_merge(inst: Inst<'_>) -> Check {
    const RULE: &str = "cfg.loop-merge";
    precedes(inst, [Code::Branch, Code::BranchConditional])?;
    let (merge, control) = (inst.operand(0), LoopControl(inst.arg(2)));
    ensure!(
        inst.arg(0) != inst.arg(1),
        inst,
        RULE,
        "{merge} cannot be both a loop's merge block and its continue target"
    );
    let is_own = merge.code() == Code::Label && merge.block_index() == inst.block_index();
    ensure!(!is_own, inst, RULE, "a loop's header, {merge}, cannot be its merge block");
    for other in [LoopControl::Unroll, LoopControl::PeelCount, LoopControl::PartialCount] {
        ensure!(
            !control.contains(LoopControl::DontUnroll | other),
            inst,
            "cfg.loop-control",
            "DontUnroll contradicts {other}"
        );
    }
    let earlier = LoopControl::DependencyLength | LoopControl::MinIterations | LoopControl::MaxIterations;
    let multiple = inst.arg(3 + (control.0 & earlier.0).count_ones() as usize);
    let is_zero = control.contains(LoopControl::IterationMultiple) && multiple == 0;
    ensure!(!is_zero, inst, "cfg.loop-control", "IterationMultiple must be above zero");
    Ok(())
}

fn conditional_branch(inst: Inst<'_>) -> Check {
    ensure!(matches!(inst.args().len(), 3 | 5), inst, "cfg.branch-weights", "a branch has either two weights or none");
    inst.operand_is(0, BOOL, "cfg.condition")?;
    let is_pointless = inst.arg(1) == inst.arg(2) && inst.module.is_at_least(6);
    ensure!(!is_pointless, inst, "cfg.same-targets", "since SPIR-V 1.6, the two targets of a branch must differ");
    Ok(())
}

fn switch(inst: Inst<'_>) -> Check {
    inst.operand_is(0, INT, "cfg.selector")?;
    let (cases, most) = (super::graph::targets(inst).count() - 1, inst.module.options.limits.switch_branches);
    ensure!(
        cases <= most as usize,
        inst,
        "limit.switch-branches",
        "the switch has {cases} cases, and the limit is {most}"
    );
    Ok(())
}

fn leave(inst: Inst<'_>) -> Check {
    const RULE: &str = "cfg.return";
    let module = inst.module;
    let Some(function) = inst.function().map(|function| module.at(function.start)) else { return Ok(()) };
    let ty = function.ty();
    if inst.code() == Code::Return {
        ensure!(ty.is_void(), inst, RULE, "{function} must return a value of the type {ty}");
        return Ok(());
    }
    ensure!(!ty.is_void(), inst, RULE, "{function} returns nothing, so it must end in OpReturn");
    let is_allowed = !ty.is_pointer() || may_select_pointers(module) || module.options.relaxes_logical_pointers();
    ensure!(
        is_allowed,
        inst,
        RULE,
        "returning the pointer type {ty} needs the capability VariablePointers or VariablePointersStorageBuffer"
    );
    inst.operand_has(0, ty, RULE)
}

fn lifetime(inst: Inst<'_>) -> Check {
    const RULE: &str = "cfg.lifetime";
    let ty = inst.operand_type(0);
    if ty.code() != Code::TypePointer || ty.storage_class() != Some(StorageClass::Function) {
        return Err(inst.wrong_operand(0, format_args!("be a typed pointer in the Function storage class"), RULE));
    }
    let has_size = inst.arg(1) != 0;
    ensure!(
        !has_size || inst.module.has(Capability::Addresses),
        inst,
        RULE,
        "a size other than 0 needs the capability Addresses"
    );
    Ok(())
}
