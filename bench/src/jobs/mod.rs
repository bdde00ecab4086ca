//! A file for each job, whose `run` calls [`Bench::compare`] once for each peer.

use crate::measure::Bench;

type Job = fn(&Bench) -> anyhow::Result<()>;

pub const JOBS: &[(&str, Job)] = &[];
