//! This validator's own limits. The specification's are in [`Limits`](crate::Limits).

/// How deep types may nest, not counting what lies behind a pointer. It bounds every recursion over a type.
pub(crate) const TYPE_DEPTH: u32 = 1024;

/// The steps that the rules may take, beyond one pass each, on a module of this many words.
pub(crate) fn work(words: usize) -> u64 {
    (1 << 26) + 64 * words as u64
}

/// How many decorations the groups in a module of this many words may spread.
pub(crate) fn decorations(words: usize) -> usize {
    (1 << 20) + 4 * words
}

/// The most faults in one report. Finding the source line of each takes a pass over the module.
pub(crate) const ERRORS: usize = 100;
