//! Scalars read back bit for bit.

use spirula_ir::{ConstantKind, Module, TypeKind, parse, print};

use crate::mutation::Random;

fn round_trip(kind: TypeKind, patterns: &[u64]) {
    let mut module = Module::default();
    let ty = module.intern_type(kind);
    for &bits in patterns {
        module.add_constant(ty, ConstantKind::Specializable(bits));
    }
    let parsed = parse(&print(&module)).unwrap();
    assert!(
        parsed.constants.keys().map(|constant| parsed.default_bits(constant).unwrap()).eq(patterns.iter().copied())
    );
}

#[test]
fn every_half_reads_back() {
    round_trip(TypeKind::Float { bits: 16, encoding: None }, &Vec::from_iter(0..1 << 16));
}

#[test]
fn edges_and_random_patterns_of_every_width_read_back() {
    let mut random = Random(1);
    for bits in [8, 16, 32, 64] {
        let mask = u64::MAX >> (64 - bits);
        // Runs of ones from either end give zeros, subnormals, extremes, infinities and NaNs of both signs.
        let runs = (0..bits).flat_map(|shift| [mask >> shift, mask << shift & mask, (mask << shift & mask) >> 1]);
        let patterns: Vec<_> = runs.chain([0]).chain((0..2000).map(|_| random.next() & mask)).collect();
        round_trip(TypeKind::Int { bits, signed: true }, &patterns);
        round_trip(TypeKind::Int { bits, signed: false }, &patterns);
        if bits >= 32 {
            round_trip(TypeKind::Float { bits, encoding: None }, &patterns);
        }
    }
}

fn bits(ty: &str, value: &str) -> Option<u64> {
    let module = parse(&format!("spir 1\nconst @c: {ty} = {value}")).ok()?;
    module.default_bits(module.constants.keys().next()?)
}

#[test]
fn spellings_have_these_bits() {
    assert_eq!(bits("i8", "-128"), Some(0x80));
    assert_eq!(bits("i8", "0xff"), Some(0xff));
    assert_eq!(bits("i64", "-9223372036854775808"), Some(1 << 63));
    assert_eq!(bits("u64", "18446744073709551615"), Some(u64::MAX));
    assert_eq!(bits("f16", "0.1"), Some(0x2e66));
    assert_eq!(bits("f16", "65504"), Some(0x7bff));
    assert_eq!(bits("f32", "-0.0"), Some(0x8000_0000));
    assert_eq!(bits("f32", "2.5E+3"), Some(0x451c_4000));
    assert_eq!(bits("f32", "nan"), Some(0x7fc0_0000));
    assert_eq!(bits("f64", "-inf"), Some(0xfff << 52));
    assert_eq!(bits("f32", "null"), Some(0));
}

#[test]
fn what_does_not_fit_is_refused() {
    let integers = [("i8", "128"), ("i8", "-129"), ("i8", "0x100"), ("u32", "-1"), ("i32", "1u"), ("i32", "1.0")];
    let others =
        [("f16", "65520"), ("f32", "1e39"), ("f32", "0x10"), ("f32", "-nan"), ("f16", "bits(0x10000)"), ("bool", "1")];
    for (ty, value) in integers.into_iter().chain(others) {
        assert_eq!(bits(ty, value), None, "{value} as {ty}");
    }
}
