//! Operations on floats.

use rustc_hash::FxHashMap;
use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::{Func, Module, Operand, Type};

use crate::rewrite::{Operands, Rewriter, define_function};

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
    define_function(module, name, &[("a", ty), ("b", ty)], |rw, arguments| {
        let mut result = rw.emit(plain, ty, arguments);
        for (tested, other) in [(1, 0), (0, 1)] {
            let is_nan = rw.emit(C::IsNan, flags, &[arguments[tested]]);
            result = rw.emit(C::Select, ty, &[is_nan, arguments[other], result]);
        }
        result
    })
}
