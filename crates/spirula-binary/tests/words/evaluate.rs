//! The constant evaluator.

use spirula_binary::{Binary, Constants, Module, Scalar, ScalarType, Unfoldable, evaluate};
use spirula_grammar::Code;

use crate::{assemble, disassemble};

#[test]
fn byte_arithmetic_agrees_with_rust() {
    type Reference = fn(i8, i8) -> Option<i8>;
    let operations: [(Code, Reference); 9] = [
        (Code::IMul, |a, b| Some(a.wrapping_mul(b))),
        (Code::ISub, |a, b| Some(a.wrapping_sub(b))),
        (Code::SDiv, i8::checked_div),
        (Code::SRem, i8::checked_rem),
        (Code::SMod, |a, b| {
            a.checked_div(b).map(|_| (f32::from(a) - (f32::from(a) / f32::from(b)).floor() * f32::from(b)) as i8)
        }),
        (Code::UDiv, |a, b| (a as u8).checked_div(b as u8).map(u8::cast_signed)),
        (Code::ShiftLeftLogical, |a, b| a.checked_shl(b as u32)),
        (Code::ShiftRightArithmetic, |a, b| a.checked_shr(b as u32)),
        (Code::SLessThan, |a, b| Some((a < b).into())),
    ];
    let byte = |value: i8| Scalar::new(8, value as u64);
    for (code, reference) in operations {
        for (a, b) in (i8::MIN..=i8::MAX).flat_map(|a| (i8::MIN..=i8::MAX).map(move |b| (a, b))) {
            let expected = reference(a, b).map(byte).ok_or(Unfoldable::Undefined);
            assert_eq!(evaluate(code, 8, &[byte(a), byte(b)]), expected, "{code} {a} {b}");
        }
    }
}

#[test]
fn halves_round_to_the_nearest_and_ties_to_even() {
    let value = |bits| Scalar::new(16, bits).float().unwrap();
    let rounded = |value| Scalar::from_float(16, value).unwrap().bits();
    assert_eq!([1, 0x3c00, 0x7bff, 0xc000].map(value), [2_f64.powi(-24), 1.0, 65504.0, -2.0]);
    for bits in 0..0x7c00 {
        let tie = value(bits).midpoint(if bits == 0x7bff { 65536.0 } else { value(bits + 1) });
        let around = [value(bits), tie.next_down(), tie, tie.next_up(), -value(bits)];
        assert_eq!(around.map(rounded), [bits, bits, bits + bits % 2, bits + 1, bits | 0x8000]);
    }
}

#[test]
fn edges_of_conversions_and_floats() {
    let (float, long) = (|value: f32| Scalar::new(32, value.to_bits().into()), |bits| Scalar::new(64, bits));
    let int = |value: i32| Scalar::new(32, value as u64);
    let cases: [(Code, &[Scalar], _); 14] = [
        (Code::ConvertFToS, &[float(-2_147_483_648.0)], Ok(int(i32::MIN))),
        (Code::ConvertFToS, &[float(2_147_483_648.0)], Err(Unfoldable::Undefined)),
        (Code::ConvertFToU, &[float(-0.9)], Ok(int(0))),
        (Code::ConvertFToU, &[float(f32::NAN)], Err(Unfoldable::Undefined)),
        // Rounding to `f64` first would make this a tie.
        (Code::ConvertUToF, &[long((1 << 63) + (1 << 39) + 1)], Ok(int(0x5f00_0001))),
        (Code::SConvert, &[Scalar::new(8, 0x80)], Ok(int(-128))),
        (Code::QuantizeToF16, &[float(-1e-6)], Ok(float(-0.0))),
        (Code::QuantizeToF16, &[float(1e6)], Ok(float(f32::INFINITY))),
        (Code::FMod, &[float(-1.0), float(3.0)], Ok(float(2.0))),
        (Code::FRem, &[float(-1.0), float(3.0)], Ok(float(-1.0))),
        (Code::FDiv, &[float(0.0), float(0.0)], Ok(int(0x7fc0_0000))),
        (Code::BitFieldSExtract, &[int(0xf0), int(4), int(4)], Ok(int(-1))),
        (Code::BitFieldInsert, &[int(-1), int(0), int(32), int(0)], Ok(int(-1))),
        (Code::Load, &[int(1)], Err(Unfoldable::Unsupported)),
    ];
    for (code, operands, expected) in cases {
        assert_eq!(evaluate(code, 32, operands), expected, "{code} {operands:?}");
    }
    assert_eq!(evaluate(Code::SDiv, 64, &[long(1 << 63), long(u64::MAX)]), Err(Unfoldable::Undefined));
    assert_eq!(evaluate(Code::Not, 0, &[Scalar::new(0, 0)]), Err(Unfoldable::Unsupported));
}

#[track_caller]
fn specialized(text: &str) -> String {
    let words = assemble(text);
    let binary = Binary::from_words(&words).unwrap();
    let module = Module::new(&binary);
    disassemble(&Constants::new(&module, |spec_id| (spec_id == 7).then_some(0xfffb)).specialize().unwrap())
}

#[test]
fn specialization_folds_vectors_and_keeps_what_is_undefined() {
    let text = specialized(
        "OpDecorate %3 SpecId 7  %1 = OpTypeInt 16 1  %2 = OpTypeVector %1 2  %3 = OpSpecConstant %1 1  %4 = OpConstantNull %1
         %5 = OpSpecConstantComposite %2 %3 %4  %6 = OpSpecConstantOp %2 IMul %5 %5
         %7 = OpSpecConstantOp %2 VectorShuffle %5 %6 2 0  %8 = OpSpecConstantOp %1 SDiv %3 %4",
    );
    let expected = assemble(
        "%1 = OpTypeInt 16 1  %2 = OpTypeVector %1 2  %3 = OpConstant %1 -5  %4 = OpConstantNull %1
         %5 = OpConstantComposite %2 %3 %4  %9 = OpConstant %1 25  %10 = OpConstant %1 0  %6 = OpConstantComposite %2 %9 %10
         %7 = OpConstantComposite %2 %9 %3  %8 = OpSpecConstantOp %1 SDiv %3 %4",
    );
    assert_eq!(text, disassemble(&expected));
}

#[test]
fn an_insertion_into_null_makes_the_other_parts() {
    let text = specialized(
        "%1 = OpTypeInt 32 0  %2 = OpSpecConstant %1 2  %3 = OpTypeArray %1 %2  %4 = OpTypeStruct %1 %3  %5 = OpConstantNull %4
         %6 = OpSpecConstantOp %4 CompositeInsert %2 %5 1 0  %7 = OpSpecConstantOp %1 CompositeExtract %6 1 0
         %8 = OpSpecConstantOp %1 CompositeExtract %6 1 1",
    );
    for line in [
        "%13 = OpConstantComposite %3 %2 %12",
        "%6 = OpConstantComposite %4 %9 %13",
        "%7 = OpConstant %1 2",
        "%8 = OpConstant %1 0",
    ] {
        assert!(text.contains(line), "no {line} in\n{text}");
    }
}

#[test]
fn a_huge_array_is_not_spelled_out() {
    let text = specialized(
        "%1 = OpTypeInt 32 0  %2 = OpConstant %1 4000000000  %3 = OpTypeArray %1 %2  %4 = OpConstantNull %3
         %5 = OpSpecConstantOp %3 CompositeInsert %2 %4 0  %6 = OpSpecConstantOp %1 CompositeExtract %4 3999999999",
    );
    assert!(text.contains("%5 = OpSpecConstantOp") && text.contains("%6 = OpConstant %1 0"), "{text}");
}

#[test]
fn a_written_value_must_fit_its_type() {
    use ScalarType::{Bits, Bool, Float, Signed, Unsigned};
    for (ty, text, bits) in [
        (Bool, "TRUE", Some(1)),
        (Bool, "0", Some(0)),
        (Bool, "2", None),
        (Signed(8), "-128", Some(0x80)),
        (Signed(8), "128", None),
        (Signed(8), "0xff", Some(0xff)),
        (Signed(8), "0x100", None),
        (Signed(64), "9223372036854775808", None),
        (Unsigned(64), "18446744073709551615", Some(u64::MAX)),
        (Unsigned(64), "-1", None),
        (Unsigned(32), "1.0", None),
        (Float(16), "65504", Some(0x7bff)),
        (Float(16), "65520", None),
        (Float(32), "1e39", None),
        (Float(64), "-1e309", None),
        (Float(32), "-inf", Some(0xff80_0000)),
        (Float(32), "NaN", Some(0x7fc0_0000)),
        // Just over halfway between two floats, and exactly halfway as a double.
        (Float(32), "1.00000005960464477539062501", Some(0x3f80_0001)),
        (Float(24), "1", None),
        (Bits(16), "0x3f80", Some(0x3f80)),
        (Bits(16), "1", None),
    ] {
        assert_eq!(ty.parse(text).map(Scalar::bits), bits, "{ty:?} {text}");
    }
}
