//! The built-in functions.

use spirula_grammar::{Code as C, ExecutionModel as Stage, GlslStd450 as G};
use spirula_ir::{Local, Op, Operand};

use super::Printer;
use super::helpers::{self as h, Helper};
use crate::print::prelude::*;
use crate::print::{Base, FLOAT, INT, Node, OTHER, Precedence, Shape, UINT, common_function, required_sign};

const HALF2: Shape = Shape { bits: 16, ..FLOAT.times(2) };

/// Those whose operands and result are as in SPIR-V.
#[inline]
fn standard_name(op: G) -> Option<&'static str> {
    Some(match op {
        G::FAbs | G::SAbs => "abs",
        G::FMin | G::SMin | G::UMin => "min",
        G::FMax | G::SMax | G::UMax => "max",
        G::FClamp | G::SClamp | G::UClamp => "clamp",
        G::FSign => "sign",
        G::Fma => "fma",
        G::Round | G::RoundEven => "rint",
        G::Fract => "fract",
        G::Asinh => "asinh",
        G::Acosh => "acosh",
        G::Atanh => "atanh",
        G::InverseSqrt => "rsqrt",
        G::FMix => "mix",
        G::FaceForward => "faceforward",
        _ => common_function(op)?,
    })
}

/// Metal's geometric functions take no scalars.
fn standard_helper(op: G, is_scalar: bool) -> Option<Helper> {
    Some(match op {
        G::Radians => h::RADIANS,
        G::Degrees => h::DEGREES,
        G::SSign => h::SIGN,
        G::FindILsb => h::LOWEST_BIT,
        G::FindUMsb => h::HIGHEST_BIT,
        G::FindSMsb => h::HIGHEST_SIGNED_BIT,
        G::Distance if is_scalar => h::DISTANCE,
        G::FaceForward if is_scalar => h::FACE_FORWARD,
        G::Reflect if is_scalar => h::REFLECT,
        G::Refract if is_scalar => h::REFRACT,
        _ => return None,
    })
}

/// The function, and the shapes of its argument and result.
fn packing(op: G) -> Option<(&'static str, Shape, Shape)> {
    let [two, four] = [2, 4].map(|lanes| FLOAT.times(lanes));
    Some(match op {
        G::PackUnorm2x16 => ("pack_float_to_unorm2x16", two, UINT),
        G::PackSnorm2x16 => ("pack_float_to_snorm2x16", two, UINT),
        G::PackUnorm4x8 => ("pack_float_to_unorm4x8", four, UINT),
        G::PackSnorm4x8 => ("pack_float_to_snorm4x8", four, UINT),
        G::UnpackUnorm2x16 => ("unpack_unorm2x16_to_float", UINT, two),
        G::UnpackSnorm2x16 => ("unpack_snorm2x16_to_float", UINT, two),
        G::UnpackUnorm4x8 => ("unpack_unorm4x8_to_float", UINT, four),
        G::UnpackSnorm4x8 => ("unpack_snorm4x8_to_float", UINT, four),
        _ => return None,
    })
}

impl Printer<'_> {
    pub(super) fn standard_function(&mut self, node: Node<'_>, op: G, context: Precedence) {
        let (x, result) = (node.operands[0], self.shape(node.ty));
        let own = self.shape_of(x).signed(required_sign(node.op));
        let is_scalar = own.lanes == 1;
        match op {
            _ if let Some(helper) = standard_helper(op, is_scalar) => self.convert(own, result, context, |this, _| {
                this.helper(helper);
                this.arguments(node.operands.iter().map(|&it| (it, own)));
            }),
            G::Length if is_scalar => self.call(node, "abs", own, &[(x, own)], context),
            G::Normalize if is_scalar => self.call(node, "sign", own, &[(x, own)], context),
            G::Refract => {
                let arguments = [(x, own), (node.operands[1], own), (node.operands[2], own.times(1))];
                self.call(node, "refract", own, &arguments, context);
            }
            _ if let Some(name) = standard_name(op) => self.plain_call(node, name, own.sign(), context),
            _ if let Some((name, from, to)) = packing(op) => self.call(node, name, to, &[(x, from)], context),
            G::Ldexp => self.call(node, "ldexp", own, &[(x, own), (node.operands[1], INT.times(own.lanes))], context),
            G::PackHalf2x16 => self.reinterpret(result, |this| this.value_as(x, HALF2, Precedence::Lowest)),
            G::UnpackHalf2x16 => {
                self.construct(result, |this| this.reinterpret(HALF2, |this| this.value(x, Precedence::Lowest)))
            }
            G::InterpolateAtCentroid | G::InterpolateAtSample | G::InterpolateAtOffset => self.interpolate(node, op),
            _ => self.refuse(format_args!("{op} on {}", self.module.type_name(self.type_of(x)))),
        }
    }

    /// A call with the operation's own operands, whose integers and result have this sign.
    fn plain_call(&mut self, node: Node<'_>, name: &str, sign: Option<bool>, context: Precedence) {
        let result = self.shape(node.ty);
        self.convert(result.signed(sign), result, context, |this, _| {
            this.put(name);
            this.group(true, |this| {
                this.commas(node.operands, |this, &it| this.value_signed(it, sign, Precedence::Lowest))
            });
        });
    }

    /// `modf` or `frexp`, whose second result can only go to a whole variable of the right type.
    pub(super) fn split_float(&mut self, local: Local) {
        let Node { op, ty, operands, .. } = self.node(local);
        let (own, is_modf) = (self.shape_of(operands[0]), [G::Modf, G::ModfStruct].map(Op::from).contains(&op));
        let part = if is_modf { own } else { INT.times(own.lanes) };
        let member = |this: &mut Self, index| {
            this.value(local.into(), Precedence::Postfix);
            if operands.len() == 1 {
                this.parts(ty, &[Operand::Literal(index)]);
            }
        };
        self.put("{ ");
        self.shape_name(part);
        self.put(" spirula_part; ");
        member(self, 0);
        self.put(if is_modf { " = modf(" } else { " = frexp(" });
        self.value(operands[0], Precedence::Lowest);
        self.put(", spirula_part); ");
        let second = match operands.get(1) {
            Some(&pointer) => Some(self.place(pointer).ty),
            None => {
                member(self, 1);
                self.module.part_type(ty, Some(1))
            }
        };
        self.put(" = ");
        let wanted = second.map_or(OTHER, |it| self.shape(it));
        self.convert(part, wanted, Precedence::Lowest, |this, _| this.put("spirula_part"));
        self.put("; }");
    }

    /// Returns whether the operation is one of these.
    pub(super) fn core_function(&mut self, node: Node<'_>, context: Precedence) -> bool {
        let (code, operands) = (node.op.code(), node.operands);
        let own = operands.first().map_or(OTHER, |&it| self.shape_of(it).signed(required_sign(node.op)));
        let name = match code {
            C::Any => "any",
            C::All => "all",
            C::Dot => "dot",
            C::Transpose => "transpose",
            C::IsNan => "isnan",
            C::IsInf => "isinf",
            C::FmaKHR => "fma",
            C::DPdx | C::DPdxFine | C::DPdxCoarse => self.derivative("dfdx"),
            C::DPdy | C::DPdyFine | C::DPdyCoarse => self.derivative("dfdy"),
            C::Fwidth | C::FwidthFine | C::FwidthCoarse => self.derivative("fwidth"),
            C::IsHelperInvocationEXT => "simd_is_helper_thread",
            C::FMod => {
                self.helper(h::MODULO);
                ""
            }
            _ => return self.integer_function(node, own, context),
        };
        self.plain_call(node, name, None, context);
        true
    }

    pub(super) fn derivative(&mut self, name: &'static str) -> &'static str {
        if self.entry.stage != Stage::Fragment {
            self.refuse("derivatives outside a fragment shader");
        }
        name
    }

    fn integer_function(&mut self, node: Node<'_>, own: Shape, context: Precedence) -> bool {
        match (node.op.code(), node.operands) {
            (C::BitCount, &[x]) => self.call(node, "popcount", own, &[(x, own)], context),
            (C::BitReverse, &[x]) => self.call(node, "reverse_bits", own, &[(x, own)], context),
            (C::BitFieldSExtract | C::BitFieldUExtract, &[x, offset, count]) => {
                self.call(node, "extract_bits", own, &[(x, own), (offset, UINT), (count, UINT)], context)
            }
            (C::BitFieldInsert, &[x, part, offset, count]) => {
                self.call(node, "insert_bits", own, &[(x, own), (part, own), (offset, UINT), (count, UINT)], context)
            }
            (C::SDot | C::UDot | C::SUDot, &[a, b, ..]) => self.integer_dot(node, [a, b], self.shape(node.ty), context),
            (code @ (C::SDotAccSat | C::UDotAccSat | C::SUDotAccSat), &[a, b, sum, ..]) => {
                let natural = self.shape(node.ty).signed(Some(code != C::UDotAccSat));
                self.convert(natural, self.shape(node.ty), context, |this, _| {
                    this.put("addsat(");
                    this.integer_dot(node, [a, b], natural, Precedence::Lowest);
                    this.put(", ");
                    this.value_as(sum, natural, Precedence::Lowest);
                    this.put(")");
                });
            }
            (C::ImageSparseTexelsResident, &[code]) => {
                self.construct(self.shape(node.ty), |this| this.value(code, Precedence::Lowest))
            }
            _ => return false,
        }
        true
    }

    /// Each factor is widened as its sign says, and the rest is done with none, so that it wraps.
    fn integer_dot(&mut self, node: Node<'_>, factors: [Operand; 2], result: Shape, context: Precedence) {
        let (code, own) = (node.op.code(), self.shape_of(factors[0]));
        let signs = [!matches!(code, C::UDot | C::UDotAccSat), matches!(code, C::SDot | C::SDotAccSat)];
        let narrow = if own.lanes == 1 { Shape { bits: 8, ..own.times(4) } } else { own };
        let wide = Shape { base: Base::Uint, bits: result.bits.max(32), lanes: narrow.lanes };
        let factor = |this: &mut Self, index: usize| {
            let (value, shape) = (factors[index], narrow.signed(Some(signs[index])));
            this.construct(wide, |this| match own.lanes {
                1 => this.reinterpret(shape, |this| this.value(value, Precedence::Lowest)),
                _ => this.value_as(value, shape, Precedence::Lowest),
            });
        };
        self.convert(wide.times(1), result, context, |this, _| {
            this.helper(h::SUM);
            this.put("<");
            this.shape_name(wide.times(1));
            this.put(", ");
            this.number(wide.lanes);
            this.put(">(");
            factor(this, 0);
            this.put(" * ");
            factor(this, 1);
            this.put(")");
        });
    }
}
