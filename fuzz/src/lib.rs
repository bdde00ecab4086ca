//! What the fuzz targets share.

use std::hash::{DefaultHasher, Hash, Hasher};

use spirula::binary::Binary;

/// Makes a fuzzer of a part.
#[macro_export]
macro_rules! target {
    ($part:expr) => {
        libfuzzer_sys::fuzz_target!(|input: &[u8]| {
            let part: spirula_stress::parts::Part = $part;
            part(input, $crate::choices(input));
        });
        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
            $crate::mutate(buffer, size, most, seed)
        });
    };
}

/// The options follow from the input, so that a finding is a plain module.
pub fn choices(input: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    hasher.finish()
}

/// libFuzzer's own changes mostly break a module's division into instructions or tokens, so three in four keep that.
pub fn mutate(buffer: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let (input, mut random) = (&buffer[..size], fastrand::Rng::with_seed(seed.into()));
    let damaged = match str::from_utf8(input) {
        _ if seed.is_multiple_of(4) => None,
        _ if Binary::from_bytes(input).is_ok() => Some(spirula_stress::damage_anywhere(input, &mut random)),
        Ok(text) if !text.is_empty() => Some(spirula_stress::damage_text(text, &mut random).into_bytes()),
        _ => None,
    };
    let Some(damaged) = damaged else { return libfuzzer_sys::fuzzer_mutate(buffer, size, most) };
    let size = damaged.len().min(most);
    buffer[..size].copy_from_slice(&damaged[..size]);
    size
}
