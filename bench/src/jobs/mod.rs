//! A file for each job, whose `run` calls [`Bench::compare`] once for each peer.

mod text;
mod words;

use crate::measure::Bench;

type Job = fn(&Bench) -> anyhow::Result<()>;

pub const JOBS: &[(&str, Job)] = &[
    ("decode", words::decode),
    ("owned", words::parse_owned),
    ("requirements", words::requirements),
    ("dis", text::disassemble),
    ("as", text::assemble),
];
