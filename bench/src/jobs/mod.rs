//! A file for each job, whose `run` calls [`Bench::compare`] once for each peer. The last three print tables of their own.

#[cfg(feature = "translators")]
mod dxil;
mod folder;
#[cfg(feature = "translators")]
mod glsl;
mod growth;
#[cfg(feature = "translators")]
mod hlsl;
mod link;
#[cfg(feature = "translators")]
mod msl;
mod optimize;
mod process;
mod reflect;
mod text;
mod validate;
#[cfg(feature = "translators")]
mod wgsl;
mod words;

use crate::measure::Bench;

type Job = fn(&Bench) -> anyhow::Result<()>;

pub const JOBS: &[(&str, Job)] = &[
    ("walk", words::walk),
    ("decode", words::decode),
    ("owned", words::parse_owned),
    ("requirements", words::requirements),
    #[cfg(feature = "translators")]
    ("glsl", glsl::run),
    #[cfg(feature = "translators")]
    ("hlsl", hlsl::run),
    #[cfg(feature = "translators")]
    ("dxil", dxil::run),
    #[cfg(feature = "translators")]
    ("msl", msl::run),
    #[cfg(feature = "translators")]
    ("wgsl", wgsl::run),
    ("dis", text::disassemble),
    ("as", text::assemble),
    ("val", validate::run),
    ("reflect", reflect::full),
    ("bindings", reflect::bindings),
    ("link", link::run),
    ("opt", optimize::run),
    ("growth", growth::run),
    ("folder", folder::run),
    ("process", process::run),
];
