//! Spells a cast between a scalar and a vector of narrower parts with shifts, so that each cast keeps its width.

use spirula_grammar::{Code, GlslStd450};
use spirula_ir::{Error, Local, Module, Op, OpSet, Operand, Type, TypeKind, View};

use super::words::cast;
use crate::rewrite::{Action, Operands, Rewriter, rewrite_among};

/// Runs the pass. It should follow the [polyfill](super::Polyfills::vector_bitcasts) for casts between two vectors.
pub fn split_bitcasts(module: &mut Module) -> Result<(), Error> {
    const OPS: OpSet =
        OpSet::codes(&[Code::Bitcast]).with_std(&[GlslStd450::PackDouble2x32, GlslStd450::UnpackDouble2x32]);
    let is_odd = |ty| module.bits(ty).is_some_and(|bits| bits != 32);
    if !super::may_hold(module, &OPS) || !module.all_types().any(is_odd) {
        return Ok(());
    }
    rewrite_among(module, &OPS, regroups, |rw, local| {
        let (value, to) = (rw.body.operands(local)[0], rw.body[local].ty);
        Ok(Action::Alias(if rw.lanes(to) == 1 { join(rw, value, to) } else { split(rw, value, to) }))
    })
}

fn regroups(view: View<'_>, local: Local) -> bool {
    let (module, inst) = (view.module, view.body[local]);
    match inst.op {
        Op::Std(op) => matches!(op.get(), GlslStd450::PackDouble2x32 | GlslStd450::UnpackDouble2x32),
        Op::Core(Code::Bitcast) => {
            let types = [inst.ty, view.type_of(view.body.operands(local)[0])];
            let [to, from] = types.map(|ty| module.lanes(ty));
            to != from && to.min(from) == 1 && types.iter().all(|&ty| module.is_numeric(ty))
        }
        _ => false,
    }
}

/// The unsigned scalar that is as wide as a type's components, and that width.
fn unsigned(module: &mut Module, ty: Type) -> (Type, u64) {
    let bits = module.bits(ty).unwrap_or(32);
    (module.intern_type(TypeKind::Int { bits, signed: false }), bits.into())
}

fn shifted(rw: &mut Rewriter<'_>, code: Code, value: Operand, distance: u64) -> Operand {
    let ty = rw.type_of(value);
    let operands = [value, rw.splat(ty, distance).into()];
    if distance == 0 { value } else { rw.emit(code, ty, &operands) }
}

fn join(rw: &mut Rewriter<'_>, vector: Operand, to: Type) -> Operand {
    let from = rw.type_of(vector);
    let ((narrow, width), (wide, _), mut whole) = (unsigned(rw, from), unsigned(rw, to), None);
    for lane in 0..rw.lanes(from) {
        let part = rw.extract(vector, lane);
        let part = cast(rw, narrow, part);
        let part = rw.emit(Code::UConvert, wide, &[part]);
        let part = shifted(rw, Code::ShiftLeftLogical, part, width * u64::from(lane));
        whole = Some(whole.map_or(part, |whole| rw.emit(Code::BitwiseOr, wide, &[whole, part])));
    }
    cast(rw, to, whole.unwrap_or(vector))
}

fn split(rw: &mut Rewriter<'_>, scalar: Operand, to: Type) -> Operand {
    let from = rw.type_of(scalar);
    let ((narrow, width), (wide, _)) = (unsigned(rw, to), unsigned(rw, from));
    let whole = cast(rw, wide, scalar);
    let mut parts = Operands::new();
    for lane in 0..u64::from(rw.lanes(to)) {
        let part = shifted(rw, Code::ShiftRightLogical, whole, width * lane);
        parts.push(rw.emit(Code::UConvert, narrow, &[part]));
    }
    let vector = rw.with_component(to, narrow);
    let vector = rw.emit(Code::CompositeConstruct, vector, &parts);
    cast(rw, to, vector)
}
