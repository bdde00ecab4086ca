use std::collections::BTreeSet;

use super::features::FEATURES;
use super::types::{I32, Type};
use super::{Feature, Program, generate};

/// No more than the suite runs by default.
const SEEDS: u64 = 300;

fn programs(without: &[Feature]) -> impl Iterator<Item = Program> {
    (0..SEEDS).map(|seed| generate(seed, without))
}

#[test]
fn a_seed_names_one_program() {
    let texts: Vec<String> = programs(&[]).map(|program| program.assembly).collect();
    assert!(programs(&[]).map(|program| program.assembly).eq(texts.iter().cloned()));
    assert_eq!(texts.iter().collect::<BTreeSet<_>>().len(), texts.len());
}

#[test]
fn each_feature_is_in_some_programs_and_not_in_others() {
    let programs: Vec<Program> = programs(&[]).collect();
    for (feature, _) in FEATURES {
        let count = programs.iter().filter(|program| program.features.contains(feature)).count();
        assert!((3..programs.len() * 9 / 10).contains(&count), "{feature:?} is in {count} programs");
    }
}

#[test]
fn the_operations_that_translators_confuse_all_occur() {
    let text: String = programs(&[]).map(|program| program.assembly).collect();
    let words: BTreeSet<&str> = text.split_whitespace().collect();
    let wanted = "OpSMod OpSRem OpSDiv OpUDiv OpUMod OpFMod OpFRem OpSConvert OpUConvert OpFConvert OpIsNan NMin NMax \
        OpFOrdNotEqual OpFUnordEqual OpFUnordLessThan OpShiftRightArithmetic OpBitFieldInsert OpBitFieldSExtract \
        OpVectorShuffle OpVectorExtractDynamic OpVectorInsertDynamic OpCompositeInsert OpMatrixTimesVector \
        OpVectorTimesMatrix OpTranspose OpAtomicCompareExchange OpSMulExtended RowMajor ColMajor";
    let missing: Vec<&str> = wanted.split_whitespace().filter(|word| !words.contains(word)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn a_feature_that_is_left_out_leaves_no_trace() {
    let traces = [
        (Feature::Loops, "OpLoopMerge"),
        (Feature::UnreachableBlocks, "OpUnreachable"),
        (Feature::Calls, "OpFunctionCall"),
        (Feature::AliasedArguments, "Aliased"),
        (Feature::Atomics, "OpAtomic"),
        (Feature::CopyMemory, "OpCopyMemory"),
        (Feature::CopyLogical, "OpCopyLogical"),
        (Feature::Int64, "Int64"),
    ];
    let all: Vec<Program> = programs(&[]).collect();
    for (feature, trace) in traces {
        assert!(all.iter().any(|program| program.assembly.contains(trace)), "{trace}");
        assert!((0..60).all(|seed| !generate(seed, &[feature]).assembly.contains(trace)), "{trace}");
    }
}

#[test]
fn programs_are_small() {
    let size = |program: Program| program.assembly.lines().skip_while(|line| !line.contains("OpFunction ")).count();
    let sizes: Vec<usize> = programs(&[]).map(size).collect();
    assert!((150..260).contains(&(sizes.iter().sum::<usize>() / sizes.len())));
    assert!(sizes.iter().all(|&size| size < 450));
}

#[test]
fn a_literal_fits_its_type() {
    assert_eq!(I32.literal(0x1_8000_0000), "-2147483648");
    assert_eq!(Type::int(8, false).literal(u64::MAX), "255");
    assert_eq!(Type::int(64, true).literal(u64::MAX), "-1");
}
