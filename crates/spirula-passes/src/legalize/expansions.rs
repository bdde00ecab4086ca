//! Spells out the operations that a small language has only for some types, or not at all.
//!
//! | Operation | Becomes |
//! |---|---|
//! | `FMod` | A quotient, rounded down |
//! | `IsNan`, `IsInf` | Tests of the bits, which no compiler may assume away |
//! | `Normalize`, `Reflect`, `Refract` and `FaceForward` on scalars | The same on vectors |
//! | `Select` among matrices or aggregates | An `If` |
//! | `Modf` and `Frexp` with a pointer | The form with two results, and a store |
//! | `Bitcast` to or from 16-bit floats | Packing or unpacking |

use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::{
    Body, Decorations, Error, Exit, Inst, Local, Member, Module, Op, OpSet, Operand, Struct, Symbol, Type, TypeKind,
    View, When,
};

use super::words::cast;
use crate::rewrite::{Action, Operands, Rewriter, rewrite_among};

/// Runs the pass. [Casts](super::split_bitcasts) must keep their widths.
pub fn expand_operations(module: &mut Module) -> Result<(), Error> {
    const ON_ANY_TYPE: OpSet =
        OpSet::codes(&[C::FMod, C::IsNan, C::IsInf, C::Select, C::Bitcast]).with_std(&[G::Modf, G::Frexp]);
    const GEOMETRIC: OpSet = OpSet::of(&[]).with_std(&[G::Normalize, G::Reflect, G::Refract, G::FaceForward]);
    // Many a shader has these, but hardly one has them on scalars.
    let is_on_scalars = |it: &Inst| matches!(it.op, Op::Std(_)) && GEOMETRIC.may_hold(it.op) && module.is_scalar(it.ty);
    let has_any = |body: &Body| body.ops().may_meet(&GEOMETRIC) && body.instructions().any(is_on_scalars);
    let ops =
        if module.functions.values().any(|it| has_any(&it.body)) { ON_ANY_TYPE.with(&GEOMETRIC) } else { ON_ANY_TYPE };
    rewrite_among(
        module,
        &ops,
        #[inline(always)]
        |view, local| ops.may_hold(view.body[local].op) && is_expanded(view, local),
        |rw, local| {
            let (op, ty, operands) = (rw.body[local].op, rw.body[local].ty, rw.operands(local));
            Ok(Action::Alias(match op {
                Op::Std(op) if op.get() == G::Modf => store_second(rw, G::ModfStruct, ty, &operands),
                Op::Std(op) if op.get() == G::Frexp => store_second(rw, G::FrexpStruct, ty, &operands),
                Op::Std(op) => on_vectors(rw, op.get(), ty, operands),
                Op::Core(C::FMod) => modulus(rw, ty, &operands),
                Op::Core(C::Select) => choose(rw, ty, &operands),
                Op::Core(C::Bitcast) => cast_halves(rw, ty, operands[0]),
                _ => classify(rw, op.code(), ty, operands[0]),
            }))
        },
    )
}

fn is_expanded(view: View<'_>, local: Local) -> bool {
    let (module, ty) = (view.module, view.body[local].ty);
    let first = || view.type_of(view.body.operands(local)[0]);
    match view.body[local].op {
        Op::Core(C::FMod) => true,
        Op::Core(C::IsNan | C::IsInf) => matches!(module.bits(first()), Some(16 | 32)),
        Op::Core(C::Select) => module.is_aggregate(ty) || matches!(module.kind(ty), TypeKind::Matrix { .. }),
        Op::Core(C::Bitcast) => {
            let (types, is_number) = ([ty, first()], |ty| module.is_scalar(ty) || module.lanes(ty) > 1);
            types.iter().all(|&it| module.bits(it) == Some(16) && is_number(it))
                && types.iter().any(|&it| is_half(module, it))
                && types.iter().any(|&it| module.sign(it).is_some())
        }
        Op::Std(op) => match op.get() {
            G::Normalize | G::Reflect | G::Refract | G::FaceForward => module.is_scalar(ty),
            op => matches!(op, G::Modf | G::Frexp),
        },
        _ => false,
    }
}

fn is_half(module: &Module, ty: Type) -> bool {
    module.kind(module.component_type(ty)) == TypeKind::Float { bits: 16, encoding: None }
}

fn modulus(rw: &mut Rewriter<'_>, ty: Type, operands: &[Operand]) -> Operand {
    let quotient = rw.emit(C::FDiv, ty, operands);
    let whole = rw.emit(G::Floor, ty, &[quotient]);
    let product = rw.emit(C::FMul, ty, &[operands[1], whole]);
    rw.emit(C::FSub, ty, &[operands[0], product])
}

fn classify(rw: &mut Rewriter<'_>, code: C, ty: Type, mut value: Operand) -> Operand {
    let [floats, words] = [Type::F32, Type::U32].map(|it| rw.with_component(ty, it));
    if rw.type_of(value) != floats {
        value = rw.emit(C::FConvert, floats, &[value]);
    }
    let [mask, infinity] = [u32::MAX >> 1, f32::INFINITY.to_bits()].map(|it| rw.splat(words, it.into()).into());
    let bits = rw.emit(C::Bitcast, words, &[value]);
    let magnitude = rw.emit(C::BitwiseAnd, words, &[bits, mask]);
    rw.emit(if code == C::IsNan { C::UGreaterThan } else { C::IEqual }, ty, &[magnitude, infinity])
}

/// A second component of zero changes none of these functions.
fn on_vectors(rw: &mut Rewriter<'_>, op: G, ty: Type, mut operands: Operands) -> Operand {
    let (pair, zero) = (rw.vector_type(ty, 2), rw.zero(ty).into());
    for operand in operands.iter_mut().take(if op == G::Refract { 2 } else { 3 }) {
        *operand = rw.emit(C::CompositeConstruct, pair, &[*operand, zero]);
    }
    let result = rw.emit(op, pair, &operands);
    rw.extract(result, 0)
}

fn choose(rw: &mut Rewriter<'_>, ty: Type, operands: &[Operand]) -> Operand {
    rw.emit(Op::If, Type::VOID, &[operands[0], Operand::Literal(0)]);
    for (&value, marker) in operands[1..].iter().zip([Op::Else, Op::End]) {
        rw.emit(Op::Exit(Exit::Yield, When::Always), Type::VOID, &[value]);
        rw.emit(marker, Type::VOID, &[]);
    }
    rw.emit(Op::Result, ty, &[])
}

fn store_second(rw: &mut Rewriter<'_>, op: G, ty: Type, operands: &[Operand]) -> Operand {
    let second = rw.pointee(rw.type_of(operands[1])).unwrap_or(Type::VOID);
    let members = [ty, second].map(|it| Member::new(Symbol::EMPTY, it)).into();
    let pair = rw.add_struct(Struct { name: Symbol::EMPTY, decorations: Decorations::NONE, members });
    let both = rw.emit(op, pair, &operands[..1]);
    let second = rw.extract(both, 1);
    rw.emit(C::Store, Type::VOID, &[operands[1], second]);
    rw.extract(both, 0)
}

fn cast_halves(rw: &mut Rewriter<'_>, ty: Type, value: Operand) -> Operand {
    if rw.lanes(ty) > 1 {
        let (component, mut lanes) = (rw.component_type(ty), Operands::new());
        for lane in 0..rw.lanes(ty) {
            let lane = rw.extract(value, lane);
            lanes.push(cast_halves(rw, component, lane));
        }
        return rw.emit(C::CompositeConstruct, ty, &lanes);
    }
    let pair = rw.vector_type(Type::F32, 2);
    if is_half(rw, ty) {
        let word = rw.emit(C::UConvert, Type::U32, &[value]);
        let floats = rw.emit(G::UnpackHalf2x16, pair, &[word]);
        let float = rw.extract(floats, 0);
        return rw.emit(C::FConvert, ty, &[float]);
    }
    let floats = [rw.emit(C::FConvert, Type::F32, &[value]), rw.zero(Type::F32).into()];
    let (floats, unsigned) = (rw.emit(C::CompositeConstruct, pair, &floats), rw.with_sign(ty, false));
    let word = rw.emit(G::PackHalf2x16, Type::U32, &[floats]);
    let bits = rw.emit(C::UConvert, unsigned, &[word]);
    cast(rw, ty, bits)
}
