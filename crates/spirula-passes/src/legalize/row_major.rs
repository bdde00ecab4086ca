//! Declares each row-major matrix in a buffer as its column-major transpose, which has the same bytes.

use rustc_hash::FxHashMap;
use spirula_grammar::{Code, StorageClass};
use spirula_ir::{Error, Global, Local, MatrixLayout, Member, Module, Operand, Type, TypeKind};

use super::places::{Mapping, remap};
use super::samplers::with_innermost;
use super::twins::Twins;
use crate::rewrite::{Action, Rewriter};

/// Runs the pass. Functions must not be passed pointers into buffers, and copies must be split.
pub fn transpose_row_major(module: &mut Module) -> Result<(), Error> {
    if !module.structs.values().flat_map(|it| &it.members).any(is_row_major) {
        return Ok(());
    }
    let (mut twins, mut transposed) = (Twins::default(), Transposed::default());
    for global in module.globals.keys() {
        if matches!(
            module.global_class(global),
            StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant
        ) {
            transposed.0.extend(twins.retype(module, global, &transpose).map(|contents| (global, contents)));
        }
    }
    module.redeclare_globals(|global| transposed.0.contains_key(&global));
    remap(module, &transposed)
}

fn is_row_major(member: &Member) -> bool {
    member.matrix.is_some_and(|it| it.row_major)
}

fn transpose(module: &mut Module, _: (Type, u32), member: Member) -> Option<Member> {
    let layout = member.matrix.filter(|it| it.row_major)?;
    let TypeKind::Matrix { column, count } = module.kind(module.innermost_element(member.ty)) else { return None };
    let row = module.vector_type(module.component_type(column), count);
    let matrix = module.intern_type(TypeKind::Matrix { column: row, count: module.lanes(column) });
    let ty = with_innermost(module, member.ty, matrix);
    Some(Member { ty, matrix: Some(MatrixLayout { row_major: false, ..layout }), ..member })
}

/// The original contents of the globals that were changed.
#[derive(Default)]
struct Transposed(FxHashMap<Global, Type>);

#[derive(Clone, Copy)]
struct Place {
    pointer: Operand,
    /// The original type.
    ty: Type,
    /// Whether it is a transposed matrix, an array of them, or a column of one.
    is_transposed: bool,
    /// For such a column, which one. The pointer is then still to the matrix.
    column: Option<Operand>,
}

impl Place {
    fn is_matrix(self, rw: &Rewriter<'_>) -> bool {
        self.is_transposed && matches!(rw.kind(self.ty), TypeKind::Matrix { .. })
    }

    fn stored_type(self, rw: &Rewriter<'_>) -> Type {
        rw.pointee(rw.type_of(self.pointer)).unwrap_or(Type::VOID)
    }
}

impl Mapping for Transposed {
    type Place = Place;
    const SUBJECT: &str = "a buffer with row-major matrices";

    fn root(&self, global: Global) -> Option<Place> {
        self.0.get(&global).map(|&ty| Place { pointer: global.into(), ty, is_transposed: false, column: None })
    }

    fn type_at(place: Place) -> Type {
        place.ty
    }

    fn step(&self, rw: &mut Rewriter<'_>, place: Place, index: Operand) -> Result<Place, Error> {
        let number = rw.number(index);
        let ty = rw.part_type(place.ty, number).unwrap_or(Type::VOID);
        if place.is_matrix(rw) {
            return Ok(Place { ty, column: Some(index), ..place });
        }
        let pointer = rw.step(place.pointer, index)?;
        if let Some(column) = place.column {
            return Ok(Place { pointer: rw.step(pointer, column)?, ty, is_transposed: false, column: None });
        }
        let member = rw.members(place.ty).get(number.unwrap_or(0) as usize);
        let holds_matrices = matches!(rw.kind(rw.innermost_element(ty)), TypeKind::Matrix { .. });
        let is_transposed = holds_matrices && member.map_or(place.is_transposed, is_row_major);
        Ok(Place { pointer, ty, is_transposed, column: None })
    }

    fn pointer(&self, rw: &Rewriter<'_>, place: Place) -> Option<Operand> {
        (!place.is_transposed && place.stored_type(rw) == place.ty).then_some(place.pointer)
    }

    fn load_scalar(&self, rw: &mut Rewriter<'_>, place: Place, access: &[Operand]) -> Result<Option<Operand>, Error> {
        Ok(place.is_matrix(rw).then(|| {
            let stored = rw.load_as(place.stored_type(rw), place.pointer, access);
            rw.emit(Code::Transpose, place.ty, &[stored])
        }))
    }

    fn store_scalar(
        &self,
        rw: &mut Rewriter<'_>,
        place: Place,
        value: Operand,
        access: &[Operand],
    ) -> Result<bool, Error> {
        if place.is_matrix(rw) {
            let stored = rw.emit(Code::Transpose, place.stored_type(rw), &[value]);
            rw.store_as(place.pointer, stored, access);
        }
        Ok(place.is_matrix(rw))
    }

    fn other(&self, rw: &mut Rewriter<'_>, local: Local, place: Place) -> Result<Option<Action>, Error> {
        rw.body.operands_mut(local)[0] = place.pointer;
        Ok((rw.body[local].op.code() == Code::ArrayLength).then_some(Action::Keep))
    }
}
