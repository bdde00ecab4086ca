//! Bytes to a container. DXC's compiler object serves all the modules.

use std::env;
use std::path::PathBuf;

use anyhow::Context;
use spirula::binary::Binary;
use spirula::grammar::{Code, ExecutionModel};
use spirula::{Options, Target};

use crate::corpus::Module;
use crate::dxc::Dxc;
use crate::measure::Bench;

pub fn run(bench: &Bench) -> anyhow::Result<()> {
    let dxc = Dxc::load(&checkers()?).context("DXC does not load; run .ci/install-checkers")?;
    let options = Options::new(Target::Dxil);
    // Spirula runs no validator, so the second row leaves DXC's out too.
    for (name, flags) in [("Cross+DXC", ""), ("Cross+DXC-Vd", " -Vd")] {
        bench.compare_prepared(
            "dxil",
            |module| Some((module, format!("-E main -enable-16bit-types -T {}_6_8{flags}", stage(module)?))),
            |(module, _)| spirula::convert(module.bytes(), &options).ok(),
            name,
            |(module, arguments)| dxc.compile(super::hlsl::spirv_cross(module)?.as_ref(), arguments).ok(),
        )?;
    }
    Ok(())
}

/// Where `.ci/install-checkers` puts them.
fn checkers() -> anyhow::Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    env::var_os("SPIRULA_CHECKERS")
        .map(PathBuf::from)
        .or(cache.map(|it| it.join("spirula/checkers")))
        .context("no home")
}

fn stage(module: &Module) -> Option<&'static str> {
    let binary = Binary::from_bytes(module.bytes()).ok()?;
    let entry = binary.instructions().find(|it| it.code() == Code::EntryPoint)?;
    match ExecutionModel(*entry.operand_words().first()?) {
        ExecutionModel::Vertex => Some("vs"),
        ExecutionModel::Fragment => Some("ps"),
        ExecutionModel::GLCompute => Some("cs"),
        _ => None,
    }
}
