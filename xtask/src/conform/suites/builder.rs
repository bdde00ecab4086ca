//! Shaders from the IR's builder: for each target, the checkers accept the output, and it computes the words that were
//! worked out by hand. For OpenGL, Mesa compiles it.

#[path = "../../../../crates/spirula/examples/build_shaders/shaders.rs"]
mod shaders;

use anyhow::Result;
use spirula::grammar::ExecutionModel;
use spirula::ir::{Builder, Exit, Module, Type};
use spirula::{Error, Options, Target};

use crate::conform::checkers::Tool;
use crate::conform::context::Context;
use crate::conform::open_gl::Program;
use crate::conform::runner;
use crate::conform::suite::{Group, Outcome, Suite, Verdict, miss};
use crate::conform::worker::job::Stage;
use crate::conform::worker::mesa::Goal;

pub(super) const SUITE: Suite = Suite { name: "builder", run, groups: &[Group::new("", 15)] };

struct Shader {
    name: &'static str,
    build: fn() -> Result<Module, Error>,
    stage: Stage,
    /// How binding 0 starts after a run. Before it, word `i` is the integer `i` there, and the float in other buffers.
    words: &'static [u32],
}

const SHADERS: [Shader; 3] = [
    Shader { name: "textured", build: shaders::textured, stage: Stage::Fragment, words: &[] },
    Shader { name: "collatz", build: shaders::collatz, stage: Stage::Compute, words: &[112, 0, 1, 7, 2, 5, 8, 16] },
    Shader {
        name: "places",
        build: places,
        stage: Stage::Compute,
        words: &[0, 4f32.to_bits(), 2, 3, 35, 5, 6, 32, !2],
    },
];

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    context.check_each(&SHADERS, |shader, items| {
        for target in [Target::Glsl, Target::Ir, Target::Spirv] {
            items.check(format!("{}/{}", target.name(), shader.name), || check(context, shader, target))?;
        }
        [Target::Glsl450, Target::Essl310].into_iter().try_for_each(|target| {
            let item = format!("{}/{}", target.name(), shader.name);
            items.check(item.clone(), || {
                let output = (shader.build)().and_then(|module| module.translate(&Options::new(target)));
                let mut program = Program::new(target);
                program.shaders.push((shader.stage.into(), output.map_err(|error| miss("refused", error))?));
                program.reach(context, &item, Goal::Compile, "invalid").map(drop)
            })
        })
    })
}

fn check(context: &Context<'_>, shader: &Shader, target: Target) -> Verdict {
    let module = (shader.build)().map_err(|error| miss("refused", error))?;
    let module = as_spirv(context, &module, shader.stage, target)?;
    // The corpus's rules allow scalar layout, which would hide a wrong std140 or std430 offset.
    let verdict = context.checkers.run(Tool::Val, &["--target-env", "vulkan1.3"], &module)?;
    verdict.into_result().map_err(|message| miss("invalid", message))?;
    if shader.words.is_empty() {
        return Ok(());
    }
    let word = |binding, index| if binding == 0 { index } else { (index as f32).to_bits() };
    let mut words = runner::run_once(context.checkers, &module, word)?;
    words.truncate(shader.words.len());
    if words == shader.words { Ok(()) } else { Err(miss("differs", format_args!("{words:?}"))) }
}

fn as_spirv(context: &Context<'_>, module: &Module, stage: Stage, target: Target) -> Verdict<Vec<u8>> {
    let output = module.translate(&Options::new(target)).map_err(|error| miss("refused", error))?;
    match (target.name(), output.text()) {
        ("spv", _) => Ok(output.into_bytes()),
        ("glsl", Some(text)) => context.checkers.compile_glsl(stage, text)?.map_err(|message| miss("invalid", message)),
        ("ir", Some(text)) => {
            as_spirv(context, &Module::parse(text).map_err(|error| miss("invalid", error))?, stage, Target::Glsl)
        }
        (name, _) => Err(miss("unchecked", format_args!("this suite has no checker for {name}"))),
    }
}

/// Copies between layouts, a swizzle that is written, a variable, a fallthrough and shared memory.
fn places() -> Result<Module, Error> {
    let mut b = Builder::new();
    let (weights, matrix) = (b.array(Type::F32, 2)?, b.matrix(Type::F32, 2, 2)?);
    let (vec2, uvec2, uvec4) = (b.vector(Type::F32, 2)?, b.vector(Type::U32, 2)?, b.vector(Type::U32, 4)?);
    let to = b.structure("To", &[("weights", weights), ("lanes", uvec4), ("key", Type::I32)])?;
    let from = b.structure("From", &[("weights", weights), ("matrix", matrix)])?;
    let (to, from) = (b.storage_buffer("to", 0, 0, to)?, b.uniform_buffer("from", 0, 1, from)?);
    let (shared, divisor) = (b.workgroup("half", Type::I32)?, b.spec_constant("divisor", 0, 2)?);
    let main = b.entry_point("main", ExecutionModel::GLCompute)?;
    b.workgroup_size(main, [1, 1, 1])?;
    b.begin(main)?;

    // In std140, these are words 0 and 4.
    let weights = b.load(&from.field("weights"))?;
    b.store(&to.field("weights"), weights)?;
    // The columns are (8, 9) and (12, 13).
    let (matrix, vector) = (b.load(&from.field("matrix"))?, b.construct(vec2, &[1.0.into(), 2.0.into()])?);
    let product = b.mul(matrix, vector)?;
    let product = b.convert(product, uvec2)?;
    b.store(&to.field("lanes").swizzle("wx"), product)?;

    let (total, key) = (b.variable("total", Type::I32)?, b.load(&to.field("key"))?);
    b.store(&total, 0)?;
    b.begin_switch(key)?;
    b.begin_case(&[8])?;
    b.store(&total, -7)?;
    b.exit(Exit::Fallthrough, &[])?;
    b.begin_default()?;
    let whole = b.load(&total)?;
    let half = b.div(whole, divisor)?;
    b.exit(Exit::Leave, &[half])?;
    let half = b.end()?[0];
    b.store(&shared, half)?;
    b.barrier()?;
    let half = b.load(&shared)?;
    b.store(&to.field("key"), half)?;
    b.end()?;
    b.finish()
}
