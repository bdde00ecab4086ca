//! Which types Vulkan needs laid out explicitly, and which must not be.
//!
//! Uses mark the types that they reach. Each marked type is then measured once for each set of rules, after its parts,
//! so that neither shared members nor long arrays cost more than their declarations.

mod measure;

use spirula_grammar::{Code, Decoration as D, StorageClass as S};

use crate::fault::Check;
use crate::module::{Decorated, Inst, Module, Type};
use crate::report::Report;
use measure::{Layouts, Rules};

const NOT_ALLOWED: (&str, &str) = ("layout.not-allowed", "StandaloneSpirv-None-10684");

/// A use of a type in memory that is laid out explicitly.
#[derive(Clone, Copy)]
struct Root<'a> {
    user: Inst<'a>,
    ty: Type<'a>,
    rules: Rules,
}

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    if !module.is_vulkan() {
        return;
    }
    report_needless_layouts(module, report);
    if module.options.skip_block_layout {
        return;
    }
    let roots = roots(module);
    for rules in [Rules::Scalar, Rules::Base, Rules::Extended] {
        let roots = roots.iter().filter(|root| root.rules == rules);
        if roots.clone().next().is_some() {
            Layouts::new(module, rules).check(roots, report);
        }
    }
}

fn root<'a>(user: Inst<'a>, mut ty: Type<'a>, class: S) -> Option<Root<'a>> {
    let (module, options) = (user.module, user.module.options);
    // An array of blocks is an array of descriptors, and so not in the buffer.
    if matches!(class, S::Uniform | S::StorageBuffer | S::UniformConstant | S::PushConstant)
        && ty.is_array()
        && ty.element().is_block()
    {
        ty = ty.element();
    }
    let is_scalar = match class {
        S::Workgroup if user.is_variable() && !module.is_decorated(ty.id(), D::Block) => return None,
        S::UniformConstant if user.is_variable() => return None,
        S::Workgroup => options.workgroup_scalar_block_layout,
        S::Uniform | S::UniformConstant | S::StorageBuffer | S::PhysicalStorageBuffer | S::PushConstant => {
            options.scalar_block_layout
        }
        _ => return None,
    };
    let is_extended =
        class == S::Uniform && !options.uniform_buffer_standard_layout && !module.is_decorated(ty.id(), D::BufferBlock);
    let rules = match (is_scalar, is_extended) {
        (true, _) => Rules::Scalar,
        (false, true) => Rules::Extended,
        (false, false) => Rules::Base,
    };
    Some(Root { user, ty, rules })
}

fn roots<'a>(module: &'a Module<'a>) -> Vec<Root<'a>> {
    let mut roots = Vec::from_iter(module.globals().filter_map(|it| root(it, it.data_type(), S(it.arg(0)))));
    for pointer in module.types().filter(|ty| ty.storage_class() == Some(S::PhysicalStorageBuffer)) {
        let value = pointer.inst().uses().find(|it| it.arg.is_none());
        roots.extend(value.and_then(|it| root(it.user, pointer.pointee(), S::PhysicalStorageBuffer)));
    }
    if module.has_opcode(Code::TypeUntypedPointerKHR) {
        roots.extend(module.instructions().filter_map(untyped_access));
    }
    roots
}

/// An instruction that says what an untyped pointer points to.
fn untyped_access(inst: Inst<'_>) -> Option<Root<'_>> {
    let (ty, pointer) = match inst.code() {
        Code::UntypedAccessChainKHR
        | Code::UntypedInBoundsAccessChainKHR
        | Code::UntypedPtrAccessChainKHR
        | Code::UntypedInBoundsPtrAccessChainKHR
        | Code::UntypedArrayLengthKHR => (inst.type_arg(0), inst.operand_type(1)),
        Code::BufferPointerEXT => (inst.ty().pointee(), inst.ty()),
        Code::Load if inst.operand_type(0).is_untyped_pointer() => (inst.ty(), inst.operand_type(0)),
        Code::Store if inst.operand_type(0).is_untyped_pointer() => (inst.operand_type(1), inst.operand_type(0)),
        _ => return None,
    };
    root(inst, ty, pointer.storage_class()?)
}

fn must_be_implicit(ty: Type<'_>, class: S) -> bool {
    match class {
        S::UniformConstant => true,
        S::Workgroup => !ty.module.is_decorated(ty.id(), D::Block),
        // Before `OpCopyLogical` was common, compilers shared types between buffers and variables.
        S::Function | S::Private => ty.module.is_at_least(5),
        _ => false,
    }
}

fn report_needless_layouts(module: &Module<'_>, report: &mut Report) {
    let mut layouts = None;
    let mut layout_of = |ty: Type<'_>, class| {
        let may_have_one = (ty.is_struct() || ty.is_array()) && must_be_implicit(ty, class);
        may_have_one.then(|| layouts.get_or_insert_with(|| layout_decorations(module))[ty.row()])?
    };
    for pointer in module.types().filter(|ty| ty.is_pointer()) {
        let class = S(pointer.inst().arg(0));
        if pointer.is_untyped_pointer() || layout_of(pointer.pointee(), class).is_some() {
            for variable in pointer.inst().uses().map(|it| it.user).filter(|it| it.is_variable()) {
                report.note(needless_layout(variable, layout_of(variable.data_type(), class)));
            }
        }
    }
}

fn needless_layout(variable: Inst<'_>, layout: Option<&Decorated>) -> Check {
    ensure!(
        variable.code() == Code::Variable || variable.arg(0) != S::Workgroup.0 || variable.data_type().is_block(),
        variable,
        NOT_ALLOWED,
        "the untyped Workgroup variable {variable} must hold a Block"
    );
    let Some(layout) = layout else { return Ok(()) };
    let (class, ty) = (S(variable.arg(0)), variable.module.ty(layout.target));
    fail!(
        variable,
        NOT_ALLOWED,
        see layout,
        "the {class} variable {variable} cannot have an explicit layout, but {ty} has {}",
        layout.decoration
    )
}

/// For each type's row, a decoration that lays out the type or a part of it.
fn layout_decorations<'a>(module: &'a Module<'a>) -> Vec<Option<&'a Decorated>> {
    let lays_out = |it: &&Decorated| {
        matches!(it.decoration, D::Block | D::BufferBlock | D::Offset | D::OffsetIdEXT | D::RowMajor | D::ColMajor)
            || matches!(it.decoration, D::ArrayStride | D::ArrayStrideIdEXT | D::MatrixStride)
    };
    let mut found = vec![None; module.type_rows()];
    for ty in module.types().filter(|ty| ty.is_struct() || ty.is_array()) {
        let own = module.decorations(ty.id()).iter().find(lays_out);
        found[ty.row()] = own.or_else(|| ty.members().chain([ty.element()]).find_map(|part| found[part.row()]));
    }
    found
}
