//! Blocks and structs of built-ins, and what may contain them.

use spirula_grammar::{Capability, Code, Decoration as D};

use crate::fault::Check;
use crate::module::{Module, Type};
use crate::report::Report;

#[derive(Clone, Copy, Default)]
struct Traits {
    is_block: bool,
    /// Whether it is a block, or has one inside.
    holds_block: bool,
    has_built_ins: bool,
}

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    if !module.has_opcode(Code::TypeStruct) {
        return;
    }
    let mut traits = vec![Traits::default(); module.type_rows()];
    for ty in module.types() {
        if ty.is_struct() {
            report.note(structure(ty, &mut traits));
        } else if ty.is_array() {
            let element = traits[ty.element().row()];
            traits[ty.row()].holds_block = element.holds_block;
            if element.is_block && module.has(Capability::Shader) {
                report.note(array_of_blocks(ty));
            }
        }
    }
}

fn structure(ty: Type<'_>, traits: &mut [Traits]) -> Check {
    let (mut is_block, mut built_ins, mut last) = (false, 0, None);
    for decorated in ty.module.decorations(ty.id()) {
        match decorated.decoration {
            D::Block | D::BufferBlock => is_block = true,
            D::BuiltIn if decorated.member != last => (built_ins, last) = (built_ins + 1, decorated.member),
            _ => {}
        }
    }
    let inner = ty.members().find(|member| traits[member.row()].holds_block);
    traits[ty.row()] = Traits { is_block, holds_block: is_block || inner.is_some(), has_built_ins: built_ins > 0 };
    if let Some(inner) = inner.filter(|_| is_block) {
        fail!(ty, "decoration.nested-block", "the member {inner} of the block {ty} is or holds another block");
    }
    let (count, rule) = (ty.count(), "decoration.built-in-members");
    ensure!(
        built_ins == 0 || built_ins == count,
        ty,
        rule,
        "all members of {ty} or none must be built-ins, but {built_ins} of {count} are"
    );
    match ty.members().find(|member| traits[member.row()].has_built_ins) {
        Some(member) => fail!(ty, rule, "{member} has built-in members, so it cannot be a member of {ty}"),
        None => Ok(()),
    }
}

fn array_of_blocks(ty: Type<'_>) -> Check {
    match [D::ArrayStride, D::ArrayStrideIdEXT].iter().find_map(|&stride| ty.module.decoration(ty.id(), stride)) {
        Some(stride) => fail!(stride, "decoration.block-stride", "{ty} is an array of blocks, which has no stride"),
        None => Ok(()),
    }
}
