//! Every module reflects, none panics when damaged, the cases give the interfaces that they state,
//! and the Rust for all of them compiles.

use std::collections::BTreeMap;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context as _, Result, anyhow};
use serde_json::{Value, json};
use spirula::binary::Binary;
use spirula::reflect::{self, Options, Pipeline, Reflection};

use super::words::bytes_of;
use crate::conform::context::Context;
use crate::conform::corpus::Module;
use crate::conform::suite::{Group, Outcome, Suite, Verdict, miss};
use crate::conform::worker::job::Stage;

pub(super) const SUITE: Suite = Suite {
    name: "reflect",
    run,
    groups: &[
        Group::new("valid/", 1565),
        Group::new("invalid/", 68),
        Group::new("damaged/", 1473),
        Group::new("cases/", 8),
        Group::new("rust", 1),
    ],
};

const LARGEST_DAMAGED: usize = 16 << 10;
const DAMAGED_COPIES: u32 = 20;

/// Shaders in `xtask/conform/cases`, values for their constants, and what JSON pointers into the result lead to.
struct Case {
    files: &'static [&'static str],
    constants: &'static [(u32, u32)],
    expected: Value,
}

fn cases() -> [Case; 8] {
    let case = |files, constants, expected| Case { files, constants, expected };
    let sizes = |x, count, size| json!({"/entry_points/0/workgroup_size": [x, 2, 1], "/resources/1/count": count, "/resources/2/size": size});
    let combined = json!({
        "/pipeline/bindings/0/kind": "combined_image_sampler",
        "/pipeline/bindings/1/kind": "combined_image_sampler",
        "/pipeline/bindings/1/access": ["read", "sample"],
        "/pipeline/bindings/2": null,
    });
    let compared = json!({
        "/pipeline/bindings/0/access": ["read", "sample", "compare"],
        "/pipeline/bindings/1/access": ["sample"],
        "/pipeline/bindings/2/access": ["sample", "compare"],
    });
    let sparse = json!({"/pipeline/conflicts": [], "/entry_points/1/inputs/1/location": 3});
    let row_major = json!({"/types/5/members/0/row_major": true, "/types/5/members/1/offset": 48});
    let padded = json!({"/types/6/stride": 32, "/types/7/stride": 16, "/resources/1/size": 100});
    [
        case(&["spec_sized.comp"], &[], sizes(8, 3, 112)),
        case(&["spec_sized.comp"], &[(0, 32), (1, 5)], sizes(32, 5, 176)),
        case(&["combined_sampler_argument.frag"], &[], combined),
        case(&["depth_read_and_compared.frag"], &[], compared),
        case(&["sparse_varyings.vert", "sparse_varyings.frag"], &[], sparse),
        case(&["row_major_nonsquare.comp"], &[], row_major),
        case(&["std140_mat2.comp"], &[], json!({"/types/5/members/0/matrix_stride": 16, "/resources/1/size": 36})),
        case(&["std140_padded_elements.comp"], &[], padded),
    ]
}

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let modules = context.corpus.modules(context.checkers, |_| true)?;
    let name = |module: &Module| format!("{}/{}", if module.valid { "valid" } else { "invalid" }, module.name);
    let mut outcomes = context.check(&modules, name, check_module)?;
    let small: Vec<_> = modules.iter().filter(|module| module.bytes.len() <= LARGEST_DAMAGED).collect();
    outcomes.extend(context.check(&small, |module| format!("damaged/{}", module.name), |module| damage(module))?);
    let name = |case: &Case| format!("cases/{}{}", case.files[0], if case.constants.is_empty() { "" } else { "+spec" });
    outcomes.extend(context.check(&cases(), name, |case| check_case(context, case))?);
    outcomes.extend(context.check(&[modules], |_| "rust".to_owned(), |modules| compile(context, modules))?);
    Ok(outcomes)
}

pub(super) fn reflect(bytes: &[u8], options: &Options) -> Verdict<Reflection> {
    reflect::module(bytes, options).map_err(|error| miss("refused", error))
}

pub(super) fn json_of(modules: &[(&str, &Reflection)]) -> Verdict<Value> {
    serde_json::from_str(&reflect::to_json(modules)).map_err(|error| miss("bad JSON", error))
}

fn check_module(module: &Module) -> Verdict {
    let reflection = reflect(&module.bytes, &Options::default())?;
    let listed = reflect::bindings(&module.bytes, &Options::default()).map_err(|error| miss("refused", error))?;
    if !listed.iter().eq(reflection.resources.iter().map(|resource| &resource.declaration)) {
        return Err(miss("differs", "the list of bindings is not that of the full reflection"));
    }
    json_of(&[(&module.name, &reflection)])?;
    let table = reflect::to_table(&[(&module.name, &reflection)]);
    if let Some(entry) = reflection.entry_points.iter().find(|entry| !table.contains(entry.stage.name())) {
        return Err(miss("differs", format_args!("the table lacks {}", entry.name)));
    }
    let conflict = Pipeline::new([&reflection]).conflicts.pop().filter(|_| reflection.entry_points.len() == 1);
    conflict.map_or(Ok(()), |conflict| Err(miss("conflicts with itself", conflict)))
}

/// With operands changed at random, a module gives an error or a result that can be put to use. A panic is a miss.
fn damage(module: &Module) -> Verdict {
    let binary = Binary::from_bytes(&module.bytes).map_err(|error| miss("refused", error))?;
    let operands = binary.instructions().flat_map(|it| it.offset() + 1..it.offset() + it.words().len());
    let (operands, bound): (Vec<_>, _) = (operands.collect(), binary.header().bound);
    let mut random = fastrand::Rng::with_seed(module.bytes.len() as u64);
    let original = reflect(&module.bytes, &Options::default())?;
    for _ in 0..DAMAGED_COPIES {
        let mut words = binary.words().to_vec();
        for _ in 0..random.u32(1..8) {
            let values = [random.u32(..bound), random.u32(..bound), 1 << random.u32(..32), !random.u32(..5)];
            words[operands[random.usize(..operands.len())]] = values[random.usize(..values.len())];
        }
        if let Ok(damaged) = reflect::module(&bytes_of(&words), &Options::default()) {
            let modules = [("damaged", &damaged), ("original", &original)];
            json_of(&modules[..1])?;
            _ = (reflect::to_table(&modules), reflect::to_rust(&modules[..1]));
            damaged.entry_points.iter().for_each(|entry| _ = damaged.vk_vertex_attributes(entry, 0));
        }
    }
    Ok(())
}

fn check_case(context: &Context<'_>, case: &Case) -> Verdict {
    let options = case.constants.iter().fold(Options::default(), |options, (id, value)| options.specialize(id, value));
    let mut reflections = Vec::new();
    for &file in case.files {
        let source = fs::read_to_string(crate::workspace().join("xtask/conform/cases").join(file)).context(file)?;
        let stage = match file.rsplit('.').next() {
            Some("vert") => Stage::Vertex,
            Some("frag") => Stage::Fragment,
            _ => Stage::Compute,
        };
        let bytes = context.checkers.compile_glsl(stage, &source)?.map_err(|log| anyhow!("{file}: {log}"))?;
        reflections.push(reflect(&bytes, &options)?);
    }
    let result = json_of(&case.files.iter().copied().zip(&reflections).collect::<Vec<_>>())?;
    for (pointer, expected) in case.expected.as_object().into_iter().flatten() {
        let actual = result.pointer(pointer).unwrap_or(&Value::Null);
        if actual != expected {
            return Err(miss("differs", format_args!("{pointer} is {actual}, not {expected}")));
        }
    }
    Ok(())
}

/// One call of rustc, on each distinct result once. It also evaluates the checks of offsets and sizes.
fn compile(context: &Context<'_>, modules: &[Module]) -> Verdict {
    let mut results = BTreeMap::new();
    for module in modules {
        if let Ok(reflection) = reflect::module(&module.bytes, &Options::default()) {
            results.entry(reflect::to_rust(&[("", &reflection)])).or_insert(&module.name);
        }
    }
    let wrap = |(number, (text, name))| format!("// {name}\npub mod module_{number} {{\n{text}}}\n");
    let source: String = results.iter().enumerate().map(wrap).collect();
    let rustc = || -> Result<_> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("corpus.rs"), &source)?;
        let mut command = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
        command.args(["--edition=2024", "--crate-type=lib", "--emit=metadata", "-Dwarnings", "--error-format=short"]);
        Ok(command.arg("--out-dir").arg(folder.path()).arg(folder.path().join("corpus.rs")).output()?)
    };
    let output = rustc().context("cannot run rustc")?;
    if !output.status.success() {
        context.keep("corpus", "rs", &source)?;
        return Err(miss("does not compile", String::from_utf8_lossy(&output.stderr)));
    }
    Ok(())
}
