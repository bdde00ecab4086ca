//! A file for each suite.

mod corpus;
mod requirements;
mod words;

use super::suite::Suite;

/// In the order they run.
#[rustfmt::skip]
pub(super) const SUITES: &[Suite] = &[
    corpus::SUITE,
    words::SUITE,
    requirements::SUITE,
];
