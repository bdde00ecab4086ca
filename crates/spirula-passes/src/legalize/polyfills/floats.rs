//! Operations on floats.

use rustc_hash::FxHashMap;
use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::{Body, Func, Function, Module, Notes, Op, Operand, Type};

use crate::rewrite::{Operands, Rewriter};

pub(super) fn quantize(rw: &mut Rewriter<'_>, ty: Type, value: Operand) -> Operand {
    if ty != Type::F32 {
        let mut lanes = Operands::new();
        for lane in 0..rw.lanes(ty) {
            let lane = rw.extract(value, lane);
            lanes.push(quantize(rw, Type::F32, lane));
        }
        return rw.emit(C::CompositeConstruct, ty, &lanes);
    }
    let (pair_type, zero) = (rw.vector_type(ty, 2), rw.zero(ty).into());
    let pair = rw.emit(C::CompositeConstruct, pair_type, &[value, zero]);
    let packed = rw.emit(G::PackHalf2x16, Type::U32, &[pair]);
    let unpacked = rw.emit(G::UnpackHalf2x16, pair_type, &[packed]);
    let rounded = rw.extract(unpacked, 0);
    // What would be a subnormal half has to become zero.
    let smallest = rw.splat(ty, half::f16::MIN_POSITIVE.to_f32().to_bits().into()).into();
    let magnitude = rw.emit(G::FAbs, ty, &[rounded]);
    let is_tiny = rw.emit(C::FOrdLessThan, Type::BOOL, &[magnitude, smallest]);
    rw.emit(C::Select, ty, &[is_tiny, zero, rounded])
}

/// One function for each operation and type that would be too long to repeat.
#[derive(Default)]
pub(super) struct Helpers(FxHashMap<(G, Type), Func>);

impl Helpers {
    pub(super) fn extreme(&mut self, rw: &mut Rewriter<'_>, op: G, ty: Type, a: Operand, b: Operand) -> Operand {
        let helper = *self.0.entry((op, ty)).or_insert_with(|| extreme_function(rw, op, ty));
        rw.emit(C::FunctionCall, ty, &[Operand::Function(helper), a, b])
    }
}

fn extreme_function(module: &mut Module, op: G, ty: Type) -> Func {
    let (name, plain) = if op == G::NMin { ("minNumber", G::FMin) } else { ("maxNumber", G::FMax) };
    let flags = module.with_component(ty, Type::BOOL);
    let mut body = Body::default();
    let [a, b] = ["a", "b"]
        .map(|name| body.append(Op::Param, ty, &[], Notes { name: module.add_string(name), ..Notes::NONE }).into());
    let mut emit = |op: Op, ty, operands: &[Operand]| Operand::from(body.append(op, ty, operands, Notes::NONE));
    let mut result = emit(plain.into(), ty, &[a, b]);
    for (tested, other) in [(b, a), (a, b)] {
        let is_nan = emit(C::IsNan.into(), flags, &[tested]);
        result = emit(C::Select.into(), ty, &[is_nan, other, result]);
    }
    emit(C::ReturnValue.into(), Type::VOID, &[result]);
    let name = module.add_string(name);
    module.functions.push(Function { body, ..Function::new(name, &[ty, ty], ty) })
}
