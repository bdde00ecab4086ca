//! Operations on constants, for instructions and for specialization constants alike.
//!
//! Nothing is evaluated that SPIR-V leaves undefined, that gives a NaN, or whose result depends on the host.

use std::f64::consts::TAU;

use smallvec::SmallVec;
use spirula_binary::Scalar;
use spirula_grammar::{Code, GlslStd450 as Std};
use spirula_ir::{ConstantKind, Module, Op, Operand, Type, TypeKind};

use crate::rewrite::Operands;

/// The most parts of a constant that is copied to change one of them.
const MAX_COPIED_PARTS: u32 = 64;

/// Whether an operand is a literal, or a constant whose value is settled.
#[inline]
pub(crate) fn is_known(module: &Module, operand: Operand) -> bool {
    match operand {
        Operand::Constant(constant) => {
            let data = &module.constants[constant];
            !data.specialized && !matches!(data.kind, ConstantKind::Instruction(..))
        }
        _ => operand.literal().is_some(),
    }
}

/// Part `index` of a constant composite.
pub(super) fn part(module: &mut Module, whole: Operand, index: u32) -> Option<Operand> {
    let data = module.constants[whole.constant()?];
    module.part_count(data.ty).filter(|&count| index < count)?;
    let ty = module.part_type(data.ty, Some(index))?;
    match data.kind {
        ConstantKind::Composite(parts) => module.list(parts).get(index as usize).copied(),
        ConstantKind::Instruction(Code::ConstantCompositeReplicateEXT, parts) => module.list(parts).first().copied(),
        ConstantKind::Null if module.storage_class(ty).is_none() => Some(module.zero(ty).into()),
        ConstantKind::Undefined => Some(module.intern_constant(ty, ConstantKind::Undefined).into()),
        _ => None,
    }
}

/// The result of an operation whose operands are all [known](is_known). `with_floats` allows rounding.
pub(crate) fn evaluate(
    module: &mut Module,
    op: Op,
    ty: Type,
    operands: &[Operand],
    with_floats: bool,
) -> Option<Operand> {
    match (op.code(), operands) {
        (Code::CompositeExtract, [whole, path @ ..]) => {
            path.iter().try_fold(*whole, |whole, index| part(module, whole, index.literal()?))
        }
        (Code::CompositeInsert, [value, whole, path @ ..]) => insert(module, *whole, path, *value),
        (Code::CompositeConstruct, _) => construct(module, ty, operands),
        (Code::CompositeConstructReplicateEXT, &[value]) => {
            let count = module.part_count(ty).filter(|&count| count <= MAX_COPIED_PARTS)?;
            Some(module.composite(ty, &Operands::from_elem(value, count as usize)).into())
        }
        (Code::VectorShuffle, &[first, second, ref lanes @ ..]) => {
            let split = module.lanes(module.constants[first.constant()?].ty);
            let parts = lanes.iter().map(|lane| match lane.literal()? {
                u32::MAX => part(module, first, 0),
                lane if lane < split => part(module, first, lane),
                lane => part(module, second, lane - split),
            });
            let parts = parts.collect::<Option<Operands>>()?;
            Some(module.composite(ty, &parts).into())
        }
        (Code::Select, &[condition, on_true, on_false]) if module.scalar_bits(condition).is_some() => {
            Some(if module.scalar_bits(condition) == Some(0) { on_false } else { on_true })
        }
        (Code::Any | Code::All, &[vector]) => {
            let lanes = scalars(module, vector)?;
            let is_set = |lane: &Scalar| lane.bits() != 0;
            let holds = if op.code() == Code::Any { lanes.iter().any(is_set) } else { lanes.iter().all(is_set) };
            Some(module.splat(ty, holds.into()).into())
        }
        _ => {
            let has_floats = |ty| module.is_float(module.component_type(ty));
            let types = operands.iter().filter_map(|it| Some(module.constants[it.constant()?].ty));
            (with_floats || !types.chain([ty]).any(has_floats)).then(|| lane_by_lane(module, op, ty, operands))?
        }
    }
}

/// The recursion follows types, whose depth is limited.
fn insert(module: &mut Module, whole: Operand, path: &[Operand], value: Operand) -> Option<Operand> {
    let Some((index, rest)) = path.split_first() else { return Some(value) };
    let ty = module.constants[whole.constant()?].ty;
    let count = module.part_count(ty).filter(|&count| count <= MAX_COPIED_PARTS)?;
    let mut parts = (0..count).map(|index| part(module, whole, index)).collect::<Option<Operands>>()?;
    let changed = parts.get_mut(index.literal()? as usize)?;
    *changed = insert(module, *changed, rest, value)?;
    Some(composite(module, ty, &mut parts))
}

fn construct(module: &mut Module, ty: Type, operands: &[Operand]) -> Option<Operand> {
    module.part_count(ty)?;
    let mut parts = Operands::new();
    for &operand in operands {
        match module.lanes(module.constants[operand.constant()?].ty) {
            lanes if lanes > 1 && module.lanes(ty) > 1 => {
                (0..lanes).try_for_each(|lane| part(module, operand, lane).map(|it| parts.push(it)))?;
            }
            _ => parts.push(operand),
        }
    }
    Some(composite(module, ty, &mut parts))
}

/// An undefined part becomes zero, so that the whole can be evaluated and every language can spell it.
pub(super) fn composite(module: &mut Module, ty: Type, parts: &mut [Operand]) -> Operand {
    for part in parts.iter_mut() {
        if let Some(constant) = part.constant().filter(|_| module.is_undefined(*part)) {
            *part = module.zero(module.constants[constant].ty).into();
        }
    }
    module.composite(ty, parts).into()
}

fn width(module: &Module, ty: Type) -> Option<u32> {
    let component = if let TypeKind::Vector { component, .. } = module.kind(ty) { component } else { ty };
    match module.kind(component) {
        TypeKind::Bool => Some(1),
        TypeKind::Int { bits, .. } | TypeKind::Float { bits, encoding: None } => Some(bits.into()),
        _ => None,
    }
}

type Lanes = SmallVec<[Scalar; 4]>;

pub(crate) fn scalars(module: &Module, operand: Operand) -> Option<Lanes> {
    let data = &module.constants[operand.constant()?];
    let width = width(module, data.ty)?;
    let parts = if let ConstantKind::Composite(parts) = data.kind { module.list(parts) } else { &[operand] };
    parts.iter().map(|&part| Some(Scalar::new(width, module.scalar_bits(part)?))).collect()
}

/// A scalar operand goes with each lane of the others.
fn lane_by_lane(module: &mut Module, op: Op, ty: Type, operands: &[Operand]) -> Option<Operand> {
    let (width, count, component) = (width(module, ty)?, module.lanes(ty) as usize, module.component_type(ty));
    let inputs = operands.iter().map(|&it| scalars(module, it)).collect::<Option<SmallVec<[Lanes; 3]>>>()?;
    if inputs.is_empty() || inputs.iter().any(|lanes| lanes.len() != 1 && lanes.len() != count) {
        return None;
    }
    let mut parts = Operands::new();
    for lane in 0..count {
        let arguments: Lanes = inputs.iter().map(|lanes| lanes[lane % lanes.len()]).collect();
        let result = match op {
            Op::Std(op) => standard(op.get(), width, &arguments)?,
            // Drivers compute these from a rounded quotient, which can land a whole divisor away.
            Op::Core(Code::FMod | Code::FRem) => return None,
            Op::Core(Code::VectorTimesScalar) => spirula_binary::evaluate(Code::FMul, width, &arguments).ok()?,
            _ => spirula_binary::evaluate(op.code(), width, &arguments).ok()?,
        };
        if module.is_float(component) && result.float()?.is_nan() {
            return None;
        }
        parts.push(module.splat(component, result.bits()).into());
    }
    Some(if count == 1 { parts[0] } else { module.composite(ty, &parts).into() })
}

fn standard(op: Std, width: u32, arguments: &[Scalar]) -> Option<Scalar> {
    let bits = match (op, arguments) {
        (Std::SAbs, [x]) => x.signed().unsigned_abs(),
        (Std::SSign, [x]) => x.signed().signum() as u64,
        (Std::UMin, [x, y]) => x.bits().min(y.bits()),
        (Std::UMax, [x, y]) => x.bits().max(y.bits()),
        (Std::SMin, [x, y]) => x.signed().min(y.signed()) as u64,
        (Std::SMax, [x, y]) => x.signed().max(y.signed()) as u64,
        (Std::UClamp, [x, low, high]) if low.bits() <= high.bits() => x.bits().clamp(low.bits(), high.bits()),
        (Std::SClamp, [x, low, high]) if low.signed() <= high.signed() => {
            x.signed().clamp(low.signed(), high.signed()) as u64
        }
        _ => {
            let finite = |x: &Scalar| x.float().filter(|x| x.is_finite() && (*x != 0.0 || x.is_sign_positive()));
            let arguments = arguments.iter().map(finite).collect::<Option<SmallVec<[f64; 3]>>>()?;
            return Scalar::from_float(width, standard_float(op, &arguments)?);
        }
    };
    Some(Scalar::new(width, bits))
}

/// `libm` gives the same bits on every host, which the standard library's `sin` and `pow` do not.
fn standard_float(op: Std, arguments: &[f64]) -> Option<f64> {
    Some(match (op, arguments) {
        (Std::FAbs, &[x]) => x.abs(),
        (Std::Floor, &[x]) => x.floor(),
        (Std::Ceil, &[x]) => x.ceil(),
        (Std::Trunc, &[x]) => x.trunc(),
        (Std::RoundEven, &[x]) => x.round_ties_even(),
        (Std::Fract, &[x]) if x >= 0.0 => x.fract(),
        (Std::Sqrt, &[x]) if x >= 0.0 => x.sqrt(),
        (Std::InverseSqrt, &[x]) if x > 0.0 => x.sqrt().recip(),
        (Std::Radians, &[x]) => x * (TAU / 360.0),
        (Std::FMin | Std::NMin, &[x, y]) => x.min(y),
        (Std::FMax | Std::NMax, &[x, y]) => x.max(y),
        (Std::FClamp | Std::NClamp, &[x, low, high]) if low <= high => x.clamp(low, high),
        (Std::Sin, &[x]) if x.abs() <= TAU => libm::sin(x),
        (Std::Cos, &[x]) if x.abs() <= TAU => libm::cos(x),
        (Std::Tan, &[x]) if x.abs() <= 1.5 => libm::tan(x),
        (Std::Exp, &[x]) => libm::exp(x),
        (Std::Exp2, &[x]) => libm::exp2(x),
        (Std::Log, &[x]) if x > 0.0 => libm::log(x),
        (Std::Log2, &[x]) if x > 0.0 => libm::log2(x),
        (Std::Pow, &[x, y]) if x > 0.0 => libm::pow(x, y),
        (Std::Step, &[edge, x]) => f64::from(u8::from(x >= edge)),
        _ => return None,
    })
}
