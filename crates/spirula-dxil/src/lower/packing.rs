//! The same bits in other types, and the functions that pack several numbers into a word.

use spirula_grammar::GlslStd450 as G;

use super::Vals;
use super::doubles::{join, split};
use super::shapes::Scalar;
use crate::code::{Cast, Dx, Ty, Val};

/// The bits of each value in one word, or in two with the low one first.
pub(super) fn to_words<'b>(values: &[Val<'b>]) -> Vals<'b> {
    let mut words = Vals::new();
    for &value in values {
        match value.ty {
            Ty::F64 => words.extend(split(value)),
            Ty::I64 => words.extend([value, value >> 32].map(|it| it.resize(Ty::I32, false))),
            ty => words.push(value.cast(Cast::Bits, Ty::int(ty.bits())).resize(Ty::I32, false)),
        }
    }
    words
}

/// The reverse.
pub(super) fn from_words<'b>(words: &[Val<'b>], scalar: Scalar) -> Vals<'b> {
    let (ty, pairs) = (scalar.held(), words.as_chunks().0.iter());
    match scalar {
        Scalar::Number(Ty::F64) => pairs.copied().map(join).collect(),
        Scalar::Number(Ty::I64) => {
            pairs.map(|[low, high]| low.resize(ty, false) | high.resize(ty, false) << 32).collect()
        }
        Scalar::Byte => words.iter().map(|&word| word & 0xff).collect(),
        _ => words.iter().map(|word| word.resize(Ty::int(ty.bits()), false).cast(Cast::Bits, ty)).collect(),
    }
}

/// Each field's other bits must be clear.
fn combine<'b>(fields: &[Val<'b>], bits: u32) -> Val<'b> {
    (1..).zip(&fields[1..]).fold(fields[0], |word, (index, &field)| word | field << (index * bits))
}

pub(super) fn bitcast<'b>(values: &[Val<'b>], from: Scalar, to: Scalar) -> Vals<'b> {
    if from.bits() == to.bits() && (from == to || from.bits() < 64) {
        return values.iter().map(|it| it.cast(Cast::Bits, to.held())).collect();
    }
    let (words, [given, wanted]) = (to_words(values), [from, to].map(|it| it.bits().min(32)));
    let words: Vals<'b> = match given < wanted {
        true => words.chunks((wanted / given) as usize).map(|fields| combine(fields, given)).collect(),
        false => {
            words.iter().flat_map(|&word| (0..given / wanted).map(move |index| word >> (index * wanted))).collect()
        }
    };
    from_words(&words, to)
}

/// `None` if the function is not one of these.
pub(super) fn function<'b>(function: G, x: &[Val<'b>]) -> Option<Vals<'b>> {
    let (b, takes_floats) = (x.first()?.builder(), (G::PackSnorm4x8..=G::PackHalf2x16).contains(&function));
    if x[0].ty
        != if function == G::UnpackDouble2x32 {
            Ty::F64
        } else if takes_floats {
            Ty::F32
        } else {
            Ty::I32
        }
    {
        return None;
    }
    let (bits, is_signed) = match function {
        G::PackDouble2x32 => return Some(from_words(x, Scalar::Number(Ty::F64))),
        G::UnpackDouble2x32 => return Some(to_words(x)),
        G::PackHalf2x16 => {
            let halves: Vals<'b> = x.iter().map(|&it| b.call(Dx::ToHalfBits, Ty::VOID, Ty::I32, &[it])).collect();
            return Some(Vals::from_elem(combine(&halves, 16), 1));
        }
        G::UnpackHalf2x16 => {
            return Some(
                [x[0] & 0xffff, x[0] >> 16]
                    .map(|it| b.call(Dx::FromHalfBits, Ty::VOID, Ty::F32, &[it]))
                    .into_iter()
                    .collect(),
            );
        }
        G::PackSnorm4x8 | G::UnpackSnorm4x8 => (8, true),
        G::PackUnorm4x8 | G::UnpackUnorm4x8 => (8, false),
        G::PackSnorm2x16 | G::UnpackSnorm2x16 => (16, true),
        G::PackUnorm2x16 | G::UnpackUnorm2x16 => (16, false),
        _ => return None,
    };
    let mask = (1u32 << bits) - 1;
    let scale = f64::from(mask >> u32::from(is_signed));
    let pack = |&it: &Val<'b>| {
        let clamped = if is_signed { it.with(Dx::FMax, -1.0).with(Dx::FMin, 1.0) } else { it.unary(Dx::Saturate) };
        (clamped * scale).unary(Dx::RoundEven).cast(Cast::FloatToSigned, Ty::I32) & mask
    };
    let unpack = |index: u32| match is_signed {
        true => {
            let field = (x[0] << (32 - bits * (index + 1))).shift_signed(32 - bits);
            (field.cast(Cast::SignedToFloat, Ty::F32) / scale).with(Dx::FMax, -1.0)
        }
        false => (x[0] >> (bits * index) & mask).cast(Cast::UnsignedToFloat, Ty::F32) / scale,
    };
    Some(match takes_floats {
        true => Vals::from_elem(combine(&x.iter().map(pack).collect::<Vals<'b>>(), bits), 1),
        false => (0..32 / bits).map(unpack).collect(),
    })
}
