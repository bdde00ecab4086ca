//! Bytes to WGSL text.

use naga::back::wgsl;
use naga::front::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use spirula::{Options, Target};

use crate::corpus::Module;
use crate::measure::Bench;

pub fn run(bench: &Bench) -> anyhow::Result<()> {
    let options = Options::new(Target::Wgsl);
    bench.compare("wgsl", |module: &Module| spirula::convert(module.bytes(), &options).ok(), "naga", naga)
}

/// The least that naga needs. Its writer wants the validator's analysis, but none of its optional checks.
fn naga(module: &Module) -> Option<String> {
    let options = spv::Options { adjust_coordinate_space: false, strict_capabilities: false, ..Default::default() };
    let module = spv::Frontend::new(module.words().iter().copied(), &options).parse().ok()?;
    let info = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(&module).ok()?;
    wgsl::write_string(&module, &info, wgsl::WriterFlags::empty()).ok()
}
