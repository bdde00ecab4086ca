use spirula_text::{AssembleOptions, assemble};

use crate::reprint;

/// The bits of a constant, or `None` if it is refused.
fn bits(declaration: &str, literal: &str) -> Option<u64> {
    let words =
        assemble(&format!("%t = {declaration} %c = OpConstant %t {literal}"), &AssembleOptions::default()).ok()?;
    let value = &words[5 + (words[5] >> 16) as usize + 3..];
    Some(value.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word)))
}

fn literal(declaration: &str, bits: u64) -> String {
    let high = if declaration.ends_with(" 64") { format!("!{}", bits >> 32) } else { String::new() };
    let text = reprint(&format!("%t = {declaration} %c = OpConstant %t !{} {high}", bits as u32), |_| ());
    text.split_whitespace().last().unwrap().to_owned()
}

#[track_caller]
fn check(declaration: &str, accepted: &[(&str, u64)], refused: &[&str]) {
    for &(text, expected) in accepted {
        assert_eq!(bits(declaration, text), Some(expected), "{declaration}: {text}");
    }
    for text in refused {
        assert_eq!(bits(declaration, text), None, "{declaration}: {text}");
    }
}

#[test]
fn integers_must_fit_and_are_sign_extended() {
    let accepted = [("127", 127), ("-128", 0xffff_ff80), ("0xff", 0xffff_ffff), ("-0x80", 0xffff_ff80), ("+010", 8)];
    check("OpTypeInt 8 1", &accepted, &["128", "-129", "0x100", "0377", "+0xff", "0x", "1u", "1.0", "-"]);
    check("OpTypeInt 8 0", &[("255", 255), ("0XfF", 255)], &["256", "-0", "-1"]);
    check("OpTypeInt 48 1", &[("0x800000000000", 0xffff_8000_0000_0000)], &["140737488355328"]);
    check("OpTypeInt 64 1", &[("-9223372036854775808", 1 << 63)], &["9223372036854775808"]);
    check("OpTypeInt 64 0", &[("18446744073709551615", u64::MAX)], &["18446744073709551616"]);
    check("OpTypeInt 65 0", &[], &["1"]);
}

#[test]
fn decimals_round_to_nearest_and_hex_floats_toward_zero() {
    let accepted = [
        ("0.7", 0x3f33_3333),
        ("-0", 0x8000_0000),
        (".5", 0x3f00_0000),
        ("+1E2", 0x42c8_0000),
        ("1e-42", 0x2ca),
        ("1e-50", 0),
        ("0x10.8p0", 0x4184_0000),
        ("0x1.ffffffffffffffffffp0", 0x3fff_ffff),
        ("0x0.000000000000000000001p84", 0x3f80_0000),
        ("0x1.8p-149", 1),
        ("0x1.8p128", 0x7fc0_0000),
        ("0x1.8p129", 0x7f80_0000),
        ("-0x1p-99999999999999999999", 0x8000_0000),
    ];
    check("OpTypeFloat 32", &accepted, &["1e39", "inf", "nan", "1f", "1e", ".", "--1", "0x1", "0x1p", "0X1P1"]);
    check("OpTypeFloat 64", &[("0.7", 0x3fe6_6666_6666_6666), ("0x1p2000", 0x7ff << 52)], &["1e400"]);
}

#[test]
fn narrow_floats_round_toward_zero() {
    check("OpTypeFloat 16", &[("0.7", 0x3999), ("65520", 0x7bff), ("1e-7", 1), ("0x1.4p16", 0x7d00)], &["65536"]);
    check("OpTypeFloat 16 BFloat16KHR", &[("0.7", 0x3f33), ("3.4e38", 0x7f7f)], &["1e39"]);
    check("OpTypeFloat 8 Float8E4M3EXT", &[("0.7", 0x33), ("448", 0x7e), ("0x1.ep8", 0x7f)], &["449"]);
    check("OpTypeFloat 8 Float8E5M2EXT", &[("0.7", 0x39), ("60000", 0x7b), ("0x1p17", 0x7c)], &["65536"]);
    check("OpTypeFloat 6 Float6E3M2EXT", &[("-0.7", 0x29), ("28", 0x1f)], &["29"]);
    check("OpTypeFloat 4 Float4E2M1EXT", &[("-2.1", 0xc), ("6", 7)], &["6.5"]);
    check("OpTypeFloat 8 Float8UnsignedE8M0EXT", &[("1", 0x7f), ("0x1p-127", 0)], &["0", "-1", "3", "0x1p-128"]);
    check("OpTypeFloat 8 MXInt8EXT", &[("-1", 0xc0), ("0x1p-6", 1), ("-0", 0)], &["0.1", "2", "0x1p-7", "1e38"]);
    check("OpTypeFloat 8", &[], &["1"]);
}

/// `spirv-as` gives 0x1f, 0, 0x5b and 0x78, which are the bits of other numbers.
#[test]
fn narrow_floats_keep_their_value() {
    check("OpTypeFloat 6 Float6E2M3EXT", &[("6", 0x1c), ("0x1p-3", 1)], &[]);
    check("OpTypeFloat 8 Float8E4M3EXT", &[("1e-42", 0)], &["0x1p9"]);
}

#[test]
fn floats_print_as_c_prints_them() {
    let single = |value: f32| literal("OpTypeFloat 32", value.to_bits().into());
    let values = [-0.0, 0.1, 1.5, 1e-4, 0.001, 123_456_792.0, 1e9, -1e20, 1.0 / 8192.0, f32::NEG_INFINITY, 1e-45];
    let expected = "-0 0.100000001 1.5 9.99999975e-05 0.00100000005 123456792 1e+09 -1.00000002e+20 0.000122070312 \
                    -0x1p+128 0x1p-149";
    assert_eq!(values.map(single).join(" "), expected);
    let double = |value: f64| literal("OpTypeFloat 64", value.to_bits());
    let expected = ["0.10000000000000001", "10000000000000000", "1e+17", "1.0000000000000001e+300", "0x1p-1074"];
    assert_eq!([0.1, 1e16, 1e17, 1e300, 5e-324].map(double), expected);
    let half = |bits| literal("OpTypeFloat 16", bits);
    assert_eq!([0, 0x3ff, 0xbc00, 0x7e01].map(half), ["0x0p+0", "0x1.ff8p-15", "-0x1p+0", "0x1.804p+16"]);
}

#[test]
fn every_float_reads_back_as_the_same_bits() {
    let eight = ["8 Float8E4M3EXT", "8 Float8E5M2EXT", "8 Float8UnsignedE8M0EXT", "8 MXInt8EXT"];
    let others = ["4 Float4E2M1EXT", "6 Float6E2M3EXT", "6 Float6E3M2EXT", "16", "16 BFloat16KHR", "32", "64"];
    for operands in eight.into_iter().chain(others) {
        let width: u32 = operands.split(' ').next().unwrap().parse().unwrap();
        let declaration = format!("OpTypeFloat {operands}");
        // An odd multiplier visits every value of the narrow types, and spreads over the wide ones.
        for step in 0..1_u64 << width.min(11) {
            let value = step.wrapping_mul(0x9e37_79b9_7f4a_7c15) & u64::MAX >> (64 - width);
            let text = literal(&declaration, value);
            assert_eq!(bits(&declaration, &text), Some(value), "{declaration}: {text}");
        }
    }
}
