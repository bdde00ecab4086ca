//! Splits the copies that source languages cannot make in one step.
//!
//! `OpCopyMemory` becomes a load and a store, `OpCopyLogical` is done part by part, and so is a load or store of a whole
//! block, since a block is not a value there.

use smallvec::{SmallVec, smallvec};
use spirula_grammar::{BuiltIn, Code, StorageClass};
use spirula_ir::limits::Budget;
use spirula_ir::{Error, Local, Module, OpSet, Operand, Type, TypeKind, View};

use super::accesses::{Splitter, counted_parts};
use super::may_hold;
use crate::rewrite::{Action, Operands, Rewriter, rewrite};

/// Runs the pass.
#[expect(clippy::redundant_closure, reason = "a function that is passed by name is not inlined")]
pub fn split_copies(module: &mut Module) -> Result<(), Error> {
    if !may_split(module) {
        return Ok(());
    }
    let mut splitter = Splitter::new(module, &|view, pointer, _| is_block(view, pointer));
    rewrite(
        module,
        #[inline(always)]
        |view, local| is_split(view, local),
        |rw, local| match (rw.body[local].op.code(), &rw.operands(local)[..]) {
            (Code::CopyLogical, &[value, ..]) => {
                convert(rw, value, rw.body[local].ty, &mut splitter.budget).map(Action::Alias)
            }
            (Code::CopyMemory, &[target, source, ref access @ ..]) => {
                let (writing, reading) = memory_operands(access);
                let value = splitter.load(rw, source, &reading)?;
                splitter.store(rw, target, value, &writing).map(|()| Action::Remove)
            }
            _ => splitter.visit(rw, local),
        },
    )
}

/// Few shaders have a copy, or a value of an aggregate type that also lies in memory other than their own.
fn may_split(module: &Module) -> bool {
    let mut is_exposed: SmallVec<[_; 128]> = smallvec![false; module.type_count()];
    let is_exposed = &mut is_exposed[..];
    for ty in module.all_types() {
        if let TypeKind::Pointer { class, pointee: Some(pointee), .. } = module.kind(ty) {
            is_exposed[pointee.index()] |= !is_own(class) & module.is_aggregate(pointee);
        }
    }
    may_hold(module, &const { OpSet::codes(&[Code::CopyMemory, Code::CopyLogical]) })
        || module.functions.values().any(|it| it.body.types().any(|ty| is_exposed[ty.index()]))
        || module.constants.values().any(|it| is_exposed[it.ty.index()])
}

fn is_own(class: StorageClass) -> bool {
    matches!(class, StorageClass::Function | StorageClass::Private)
}

#[inline(always)]
fn is_split(view: View<'_>, local: Local) -> bool {
    let moves_block = |value| view.module.is_aggregate(value) && is_block(view, view.body.operands(local)[0]);
    match view.body[local].op.code() {
        Code::Load => moves_block(view.body[local].ty),
        Code::Store => moves_block(view.type_of(view.body.operands(local)[1])),
        code => matches!(code, Code::CopyMemory | Code::CopyLogical),
    }
}

/// The memory operands of a copy, for its store and for its load. One set serves both.
fn memory_operands(operands: &[Operand]) -> (Operands, Operands) {
    use spirula_grammar::MemoryAccess as M;
    let Some(mask) = operands.first().and_then(|mask| mask.literal()) else { return Default::default() };
    let with_parameter = M::Aligned | M::MakePointerAvailable | M::MakePointerVisible;
    let (first, second) = operands.split_at((1 + (mask & with_parameter.0).count_ones() as usize).min(operands.len()));
    (first.into(), if second.is_empty() { first } else { second }.into())
}

/// Whether a pointer leads to a block, an array of blocks or of vertices, or a built-in array whose elements may need a
/// cast.
fn is_block(view: View<'_>, pointer: Operand) -> bool {
    let module = view.module;
    let TypeKind::Pointer { class, pointee: Some(pointee), .. } = module.kind(view.type_of(pointer)) else {
        return false;
    };
    if is_own(class) || !module.is_aggregate(pointee) {
        return false;
    }
    if class == StorageClass::PhysicalStorageBuffer {
        return module.as_struct(pointee).is_some()
            && !view.definition(pointer).is_some_and(|it| it.1.is_access_chain());
    }
    if let Operand::Global(global) = pointer
        && module.entry_points.iter().any(|entry| super::is_per_vertex(module, entry.stage, global))
    {
        return true;
    }
    let element = module.innermost_element(pointee);
    match module.as_struct(element) {
        Some(definition) => {
            let decorated_io = matches!(class, StorageClass::Input | StorageClass::Output)
                && definition.members.iter().any(|member| !module.decorations(member.decorations).is_empty());
            decorated_io || module.is_block(element)
        }
        None => {
            matches!(pointer, Operand::Global(global) if module.built_in(module.globals[global].decorations) == Some(BuiltIn::SampleMask))
        }
    }
}

fn convert(rw: &mut Rewriter<'_>, value: Operand, ty: Type, budget: &mut Budget) -> Result<Operand, Error> {
    if rw.type_of(value) == ty {
        return Ok(value);
    }
    let mut parts = Operands::new();
    for index in 0..counted_parts(rw, ty, budget)? {
        let part = rw.extract(value, index);
        parts.push(convert(rw, part, rw.part_type(ty, Some(index)).unwrap_or(Type::VOID), budget)?);
    }
    Ok(rw.emit(Code::CompositeConstruct, ty, &parts))
}
