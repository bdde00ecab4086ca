//! A file for each job, whose `run` calls [`Bench::compare`] once for each peer.

mod text;

use crate::measure::Bench;

type Job = fn(&Bench) -> anyhow::Result<()>;

pub const JOBS: &[(&str, Job)] = &[("dis", text::disassemble), ("as", text::assemble)];
