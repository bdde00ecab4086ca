//! From the IR to DXIL: a container that Direct3D 12 takes as a vertex, pixel or compute shader.
//!
//! Passes inline every call. The lowering turns what is left into scalar instructions of LLVM, which are written as
//! bitcode beside the parts that the runtime reads. Resources and signatures lie where they do in HLSL.

#![forbid(unsafe_code)]

mod bitcode;
mod code;
mod container;
mod dependence;
mod describe;
mod flags;
mod legalize;
mod lower;
mod modes;
mod resources;
mod signature;

pub use container::digest;
use spirula_bindings::BindingMap;
use spirula_directx::shader::{self as directx, HlslOptions, Packer, ShaderModel};
use spirula_grammar::ExecutionModel;
use spirula_ir::{EntryPoint, Error, Module};
use spirula_passes::legalize::ClipSpace;

use crate::dependence::Dependence;
use crate::flags::Flags;
use crate::lower::{Interface, Lowered, Task};
use crate::modes::Modes;

/// What the back end makes of a module.
#[derive(Clone, Debug)]
pub struct Shader {
    /// The container, with its digest.
    pub container: Vec<u8>,
    /// What the application has to bind, and where.
    pub bindings: BindingMap,
    /// What the container alone does not get right.
    pub warnings: Vec<String>,
}

/// With DXIL's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Pixel = 0,
    Vertex = 1,
    Compute = 5,
}

impl Stage {
    fn of(entry: &EntryPoint) -> Result<Self, Error> {
        match entry.stage {
            ExecutionModel::Fragment => Ok(Self::Pixel),
            ExecutionModel::Vertex => Ok(Self::Vertex),
            ExecutionModel::GLCompute => Ok(Self::Compute),
            other => Err(refusal(format_args!("the stage {other}"))
                .with_help("convert it with `--to hlsl`, and compile that with DXC")
                .at(entry.offset)),
        }
    }

    fn prefix(self) -> &'static str {
        match self {
            Self::Pixel => "ps",
            Self::Vertex => "vs",
            Self::Compute => "cs",
        }
    }
}

/// What both the metadata and the container's other parts say.
struct Facts<'a> {
    stage: Stage,
    /// The shader model, times ten.
    model: u8,
    flags: Flags,
    threads: [u32; 3],
    resources: &'a [resources::Declared],
    signatures: &'a signature::Signatures,
    dependence: Dependence,
}

/// What Direct3D gives a thread group.
const SHARED_BYTES: u64 = 32 << 10;

/// Translates a module that has one entry point. Specialization constants are fixed at their values.
///
/// # Errors
///
/// What DXIL or the chosen shader model lacks is refused by name.
pub fn dxil(module: &mut Module, options: &HlslOptions, clip_space: ClipSpace) -> Result<Shader, Error> {
    options.check()?;
    if let Some(model) = options.shader_model.filter(|it| it.0 < 60) {
        return Err(Error::usage(format!("DXIL starts with shader model 6.0, so it has no {model}")));
    }
    module.entry_points.iter().try_for_each(|entry| Stage::of(entry).map(drop))?;
    let (size, mut packer) = (module.size(), Packer::default());
    let (functions, uses) = directx::legalize_resources(module, clip_space, &mut packer)?;
    let (stage, offset) = (Stage::of(&module.entry_points[0])?, module.entry_points[0].offset);
    let assignment = directx::assign(module, &uses, &mut packer, options)?;
    let modes = Modes::of(module, stage).map_err(|error| error.at(offset))?;
    let mut interface = Interface::new(module, &functions, &uses, stage, options)?;
    let mut warnings = legalize::operations(module, &functions)?;
    let task = Task { module, options, stage, modes: &modes, assignment: &assignment, interface: &interface, size };
    let Lowered { mut code, resources, noted, mut model, supplied, warnings: more } = lower::lower(&task)?;
    let is_live = code.sweep();
    check_shared_memory(&code, &is_live).map_err(|error| error.at(offset))?;
    let signatures = &mut interface.signatures;
    let mut flags = Flags::of_code(&code, &is_live, &noted) | Flags::of_signatures(signatures, stage);
    if flags.contains(Flags::NATIVE_16_BITS) {
        model = require(options, model, 62, "16-bit types").map_err(|error| error.at(offset))?;
    }
    flags |= Flags::of_resources(&resources, stage);
    flags.set(Flags::EARLY_TESTS, modes.has_early_tests);
    let flags = flags.settled(model, modes.has_aliases);
    let dependence = if stage == Stage::Compute { Dependence::default() } else { Dependence::of(&code, signatures) };
    let facts = Facts { stage, model, flags, threads: modes.threads, resources: &resources, signatures, dependence };
    let (capacity, mut metadata) = (2048 + 12 * code.order.len(), bitcode::Metadata::new(code));
    describe::describe(&mut metadata, &facts);
    let settings = bitcode::Settings { has_16_bits: flags.contains(Flags::NATIVE_16_BITS), denormals: modes.denormals };
    let container = container::write(&facts, capacity, |bytes| bitcode::write(metadata, is_live, &settings, bytes));

    let mut bindings = interface.bindings;
    for (index, (global, _)) in assignment.declarations.iter().enumerate() {
        let name = module.string(module.globals[*global].name).to_owned();
        bindings.resources.extend(assignment.listed(module, index, name));
    }
    (bindings.built_ins, bindings.profile) = (supplied, Some(format!("{}_6_{}", stage.prefix(), model % 10)));
    warnings.extend(interface.warnings.into_iter().chain(more).map(str::to_owned));
    Ok(Shader { container, bindings, warnings })
}

fn check_shared_memory(code: &code::Code, is_live: &[bool]) -> Result<(), Error> {
    let globals = code.nodes.iter().zip(is_live).filter(|it| *it.1 && matches!(it.0.op, code::Op::Global { .. }));
    let shared = globals.map(|it| it.0.ty).filter(|&ty| code.types.space(ty) == code::Space::Group);
    match shared.map(|ty| code.types.size(code.types.part(ty, 0))).sum::<u64>() {
        ..=SHARED_BYTES => Ok(()),
        bytes => Err(refusal(format_args!("{bytes} bytes of workgroup memory, since Direct3D has {SHARED_BYTES}"))),
    }
}

/// The error for something that no shader model has.
#[cold]
fn refusal(feature: impl std::fmt::Display) -> Error {
    Error::unsupported(format!("dxil cannot express {feature}"))
}

/// The shader model that has both `model` and what is `needed`, all times ten, unless the options rule that out.
fn require(options: &HlslOptions, model: u8, needed: u8, feature: impl std::fmt::Display) -> Result<u8, Error> {
    match options.shader_model {
        Some(chosen) if chosen.0 < needed => {
            Err(Error::unsupported(format!("shader model {chosen} cannot express {feature}"))
                .with_help(format!("choose shader model {} or later", ShaderModel(needed))))
        }
        _ => Ok(model.max(needed)),
    }
}
