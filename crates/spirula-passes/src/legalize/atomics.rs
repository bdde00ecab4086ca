//! Sets apart the integers that atomics work on, for targets in which being atomic is part of a type.
//!
//! A struct with such a member gets a twin, which only memory has and no value. Every access to such an integer
//! becomes atomic. A vector of them becomes an array.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula_grammar::{Code, Decoration, Scope, StorageClass};
use spirula_ir::{Decorated, Error, Global, List, Local, Member, Module, OpSet, Operand, Stride, Type, TypeKind, View};

use super::arguments::path;
use super::places::{Mapping, remap};
use super::samplers::with_innermost;
use super::twins::Twins;
use super::words::number;
use crate::rewrite::{Action, Rewriter};

/// What is an atomic integer, or an array of them.
#[derive(Debug, Default)]
pub struct Atomics {
    /// The globals that are.
    pub globals: FxHashSet<Global>,
    /// The members that are, by their struct and index.
    pub members: FxHashSet<(Type, u32)>,
}

/// Those on integers.
const OPS: OpSet = OpSet::of(&[]).with_range(Code::AtomicLoad, Code::AtomicXor);

/// Every atomic operation.
pub const ATOMICS: OpSet = OpSet::codes(&[Code::AtomicFAddEXT, Code::AtomicFMinEXT, Code::AtomicFMaxEXT])
    .with_range(Code::AtomicFlagTestAndSet, Code::AtomicFlagClear)
    .with(&OPS);

fn is_atomic(code: Code) -> bool {
    (Code::AtomicLoad..=Code::AtomicXor).contains(&code)
}

/// Runs the pass on storage buffers and workgroup memory. Functions must not be passed pointers into those, and copies
/// must be split.
pub fn type_atomics(module: &mut Module) -> Result<Atomics, Error> {
    let (found, roots) = find(module);
    if roots.is_empty() {
        return Ok(found);
    }
    let (mut twins, mut mapping) = (Twins::default(), Typed::default());
    // A list of its own sets the twin apart where nothing else would.
    let decorations = module.add_decorations(&[Decorated { kind: Decoration::Restrict, operands: List::EMPTY }]);
    let change = |module: &mut Module, key, member: Member| {
        found.members.contains(&key).then(|| Member { ty: without_vectors(module, member.ty), decorations, ..member })
    };
    for global in module.globals.keys().filter(|it| roots.contains(it)) {
        mapping.roots.insert(global, module.contents(global));
        if found.globals.contains(&global) {
            let contents = without_vectors(module, module.contents(global));
            module.set_contents(global, contents);
        } else {
            twins.retype(module, global, &change);
        }
    }
    let members = found.members.iter().filter_map(|&(ty, index)| Some((*twins.0.get(&ty)?, index))).collect();
    mapping.atomics = Atomics { members, ..found };
    module.redeclare_globals(|global| roots.contains(&global));
    remap(module, &mapping).map(|()| mapping.atomics)
}

/// What atomics work on, by the original types, and the globals that this lies in.
fn find(module: &Module) -> (Atomics, FxHashSet<Global>) {
    let (mut found, mut roots) = (Atomics::default(), FxHashSet::default());
    for body in module.functions.values().map(|it| &it.body).filter(|it| it.ops().may_meet(&OPS)) {
        for &local in body.order.iter().filter(|&&it| is_atomic(body[it].op.code())) {
            let (view, pointer) = (View { module, body }, body.operands(local)[0]);
            let Some(path) = path(view, pointer) else { continue };
            let Operand::Global(global) = path.root else { continue };
            if !matches!(module.pointee(view.type_of(pointer)), Some(Type::I32 | Type::U32))
                || !matches!(
                    module.global_class(global),
                    StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::Workgroup
                )
            {
                continue;
            }
            let (mut ty, mut member) = (module.contents(global), None);
            for index in path.indices.iter().map(|&it| module.number(it)) {
                member = module.as_struct(ty).and(index).map(|index| (ty, index)).or(member);
                ty = module.part_type(ty, index).unwrap_or(Type::VOID);
            }
            roots.insert(global);
            _ = match member {
                Some(member) => found.members.insert(member),
                None => found.globals.insert(global),
            };
        }
    }
    (found, roots)
}

fn without_vectors(module: &mut Module, ty: Type) -> Type {
    let TypeKind::Vector { component, count } = module.kind(module.innermost_element(ty)) else { return ty };
    let length = Some(module.splat(Type::U32, count.into()));
    let array = module.intern_type(TypeKind::Array { element: component, length, stride: Stride::Implicit });
    with_innermost(module, ty, array)
}

#[derive(Default)]
struct Typed {
    /// The original contents of the globals that hold atomics.
    roots: FxHashMap<Global, Type>,
    atomics: Atomics,
}

#[derive(Clone, Copy)]
struct Place {
    pointer: Operand,
    /// The original type.
    ty: Type,
    is_atomic: bool,
}

/// The operands of a relaxed atomic.
fn relaxed(rw: &mut Rewriter<'_>, pointer: Operand) -> [Operand; 3] {
    let is_shared = rw.storage_class(rw.type_of(pointer)) == Some(StorageClass::Workgroup);
    [pointer, number(rw, if is_shared { Scope::Workgroup } else { Scope::Device }.0), number(rw, 0)]
}

impl Mapping for Typed {
    type Place = Place;
    const SUBJECT: &str = "memory that holds atomics";

    fn root(&self, global: Global) -> Option<Place> {
        let &ty = self.roots.get(&global)?;
        Some(Place { pointer: global.into(), ty, is_atomic: self.atomics.globals.contains(&global) })
    }

    fn type_at(place: Place) -> Type {
        place.ty
    }

    fn step(&self, rw: &mut Rewriter<'_>, place: Place, index: Operand) -> Result<Place, Error> {
        let (number, stored) = (rw.number(index), rw.pointee(rw.type_of(place.pointer)));
        let is_atomic = place.is_atomic || stored.zip(number).is_some_and(|it| self.atomics.members.contains(&it));
        let ty = rw.part_type(place.ty, number).unwrap_or(Type::VOID);
        Ok(Place { pointer: rw.step(place.pointer, index)?, ty, is_atomic })
    }

    fn pointer(&self, rw: &Rewriter<'_>, place: Place) -> Option<Operand> {
        (!place.is_atomic && rw.pointee(rw.type_of(place.pointer)) == Some(place.ty)).then_some(place.pointer)
    }

    fn load_scalar(&self, rw: &mut Rewriter<'_>, place: Place, _: &[Operand]) -> Result<Option<Operand>, Error> {
        Ok(rw.is_scalar(place.ty).then(|| {
            let operands = relaxed(rw, place.pointer);
            rw.emit(Code::AtomicLoad, place.ty, &operands)
        }))
    }

    fn store_scalar(&self, rw: &mut Rewriter<'_>, place: Place, value: Operand, _: &[Operand]) -> Result<bool, Error> {
        if rw.is_scalar(place.ty) {
            let [pointer, scope, semantics] = relaxed(rw, place.pointer);
            rw.emit(Code::AtomicStore, Type::VOID, &[pointer, scope, semantics, value]);
        }
        Ok(rw.is_scalar(place.ty))
    }

    fn other(&self, rw: &mut Rewriter<'_>, local: Local, place: Place) -> Result<Option<Action>, Error> {
        let code = rw.body[local].op.code();
        rw.body.operands_mut(local)[0] = place.pointer;
        Ok((code == Code::ArrayLength || is_atomic(code)).then_some(Action::Keep))
    }
}
