//! Splits the copies that source languages cannot make in one step.
//!
//! `OpCopyMemory` becomes a load and a store, `OpCopyLogical` is done part by part, and so is a load or store of a whole
//! block, since a block is not a value there.

use spirula_grammar::{BuiltIn, Code, StorageClass};
use spirula_ir::limits::Budget;
use spirula_ir::{Body, Error, Local, Module, Operand, Type, TypeKind, View};

use crate::rewrite::{Action, Operands, Rewriter, rewrite};

const TASK: &str = "copying composites part by part";

/// Runs the pass.
#[expect(clippy::redundant_closure, reason = "a function that is passed by name is not inlined")]
pub fn split_copies(module: &mut Module) -> Result<(), Error> {
    let may_copy =
        |body: &Body| body.ops().may_hold(Code::CopyMemory.into()) || body.types().any(|ty| module.is_aggregate(ty));
    if !module.functions.values().any(|it| may_copy(&it.body))
        && !module.constants.values().any(|it| module.is_aggregate(it.ty))
    {
        return Ok(());
    }
    let mut copier = Copier { budget: Budget::for_size(module.size()) };
    rewrite(
        module,
        #[inline(always)]
        |view, local| is_split(view, local),
        |rw, local| {
            let (inst, first) = (rw.body[local], rw.body.operands(local)[0]);

            let operands = rw.operands(local);
            Ok(match inst.op.code() {
                Code::Load => Action::Alias(copier.load(rw, first, &operands[1..])?),
                Code::Store => copier.store(rw, first, operands[1], &operands[2..]).map(|()| Action::Remove)?,
                Code::CopyLogical => Action::Alias(copier.convert(rw, first, inst.ty)?),
                _ => {
                    let (writing, reading) = memory_operands(&operands[2..]);
                    let value = copier.load(rw, operands[1], &reading)?;
                    copier.store(rw, first, value, &writing).map(|()| Action::Remove)?
                }
            })
        },
    )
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
    if matches!(class, StorageClass::Function | StorageClass::Private) || !module.is_aggregate(pointee) {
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

struct Copier {
    budget: Budget,
}

/// The number of a composite's parts, charged to the budget.
pub(super) fn counted_parts(module: &Module, ty: Type, budget: &mut Budget) -> Result<u32, Error> {
    let count = module.part_count(ty).ok_or_else(|| {
        Error::unsupported(format!("copying {} as a whole: its length is not fixed", module.type_name(ty)))
            .with_help("copy its elements in a loop")
    })?;
    budget.spend(4 * count as usize, TASK).map(|()| count)
}

impl Copier {
    fn load(&mut self, rw: &mut Rewriter<'_>, pointer: Operand, access: &[Operand]) -> Result<Operand, Error> {
        let ty = rw.pointee(rw.type_of(pointer)).ok_or_else(untyped)?;
        if !is_block(rw.view(), pointer) {
            return Ok(rw.emit(Code::Load, ty, &[&[pointer], access].concat()));
        }
        let mut parts = Operands::new();
        for index in 0..counted_parts(rw, ty, &mut self.budget)? {
            let index = rw.index(index);
            let part = rw.step(pointer, index)?;
            parts.push(self.load(rw, part, access)?);
        }
        Ok(rw.emit(Code::CompositeConstruct, ty, &parts))
    }

    fn store(
        &mut self,
        rw: &mut Rewriter<'_>,
        pointer: Operand,
        value: Operand,
        access: &[Operand],
    ) -> Result<(), Error> {
        if !is_block(rw.view(), pointer) {
            rw.emit(Code::Store, Type::VOID, &[&[pointer, value], access].concat());
            return Ok(());
        }
        for index in 0..counted_parts(rw, rw.type_of(value), &mut self.budget)? {
            let (part, index) = (rw.extract(value, index), rw.index(index));
            let place = rw.step(pointer, index)?;
            self.store(rw, place, part, access)?;
        }
        Ok(())
    }

    fn convert(&mut self, rw: &mut Rewriter<'_>, value: Operand, ty: Type) -> Result<Operand, Error> {
        if rw.type_of(value) == ty {
            return Ok(value);
        }
        let mut parts = Operands::new();
        for index in 0..counted_parts(rw, ty, &mut self.budget)? {
            let part = rw.extract(value, index);
            parts.push(self.convert(rw, part, rw.part_type(ty, Some(index)).unwrap_or(Type::VOID))?);
        }
        Ok(rw.emit(Code::CompositeConstruct, ty, &parts))
    }
}

fn untyped() -> Error {
    Error::unsupported("untyped pointers: a copy through one has no source form")
}
