//! The optimizer: SPIR-V to smaller SPIR-V, once or for many permutations.
//!
//! ```
//! # #[cfg(feature = "text")] {
//! use spirula::opt::{Goal, Options, Shader};
//!
//! let module = br#"
//!     OpCapability Shader
//!     OpMemoryModel Logical GLSL450
//!     OpEntryPoint Fragment %main "main"
//!     OpExecutionMode %main OriginUpperLeft
//!     OpName %cutout "cutout"
//!     OpName %shadows "shadows"
//!     OpDecorate %cutout SpecId 0
//!     OpDecorate %shadows SpecId 1
//!     %void = OpTypeVoid
//!     %bool = OpTypeBool
//!     %cutout = OpSpecConstantTrue %bool
//!     %shadows = OpSpecConstantTrue %bool
//!     %signature = OpTypeFunction %void
//!     %main = OpFunction %void None %signature
//!     %start = OpLabel
//!     OpSelectionMerge %end None
//!     OpBranchConditional %cutout %discard %end
//!     %discard = OpLabel
//!     OpKill
//!     %end = OpLabel
//!     OpReturn
//!     OpFunctionEnd"#;
//! let shader = Shader::new(module, &Options::new(Goal::Speed))?;
//!
//! // Only `cutout` matters, so there are two variants and not four.
//! let constants = shader.constants(None)?;
//! assert_eq!(constants.iter().map(|it| it.name).collect::<Vec<_>>(), ["cutout"]);
//! let opaque = shader.specialize([("cutout", false)])?.to_bytes()?;
//! let masked = shader.specialize([("cutout", true)])?.to_bytes()?;
//! assert_ne!(opaque, masked);
//! # }
//! # Ok::<(), spirula::Error>(())
//! ```
//!
//! Nothing here validates its input. A module that is not valid gives an error or some module, never a panic.

mod options;

use std::sync::Arc;

use spirula_binary::Binary;
use spirula_grammar::{Decoration, TargetEnv, Version};
use spirula_ir::{self as ir, LiftOptions, LowerOptions, Module};
use spirula_passes as passes;
use spirula_passes::optimize::Settings;
pub use spirula_passes::optimize::{Goal, Pass};

use crate::Error;
use crate::error::public_error;
pub use options::Options;

/// What fixing a constant leads to where no goal is given.
const AFTER_SPECIALIZING: [Pass; 5] = [Pass::Constants, Pass::Fold, Pass::Branches, Pass::DeadCode, Pass::Prune];

/// Optimizes a module, in any [`Format`](crate::Format), and gives the bytes of a little-endian one.
///
/// It runs on the calling thread, and the same input gives the same output.
///
/// # Errors
///
/// The error's [`kind`](Error::kind) tells whether the input, the options or the target environment is at fault.
pub fn optimize(input: &[u8], options: &Options) -> Result<Vec<u8>, Error> {
    optimize_with_progress(input, options, |_| {})
}

/// As [`optimize`], and calls `finished` as each step ends, so that a caller with a clock can time them.
///
/// It is given the [name](Pass::name) of a pass, or `lift`, `verify` or `lower`. Most passes run several times.
pub fn optimize_with_progress(
    input: &[u8],
    options: &Options,
    mut finished: impl FnMut(&'static str),
) -> Result<Vec<u8>, Error> {
    let binary = read(input, options)?;
    let mut run = || {
        let mut module = lift(&binary, options)?;
        if options.strip_debug {
            passes::strip_debug(&mut module);
        }
        finished("lift");
        transform(&mut module, options, is_specializing(options), &mut finished)?;
        write(&module, options, is_specializing(options), &mut finished)
    };
    run().map_err(|error| public_error(&error).locate(&binary))
}

/// A module that is lifted and optimized once, to be specialized many times. It can be shared between threads.
#[derive(Clone, Debug)]
pub struct Shader {
    module: Module,
    is_specialized: bool,
    origin: Arc<(Binary<'static>, Options)>,
}

/// A specialization constant that can still be set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Constant<'a> {
    /// Its `SpecId`.
    pub id: u32,
    /// Its name, which may be empty.
    pub name: &'a str,
}

impl Shader {
    /// Does all that the options ask for. They also hold for each permutation.
    pub fn new(input: &[u8], options: &Options) -> Result<Self, Error> {
        let binary = read(input, options)?;
        let run = || {
            let mut module = lift(&binary, options)?;
            if options.strip_debug {
                // Constants go by their names until the module is written.
                let names: Vec<_> = module.constants.values().map(|constant| constant.name).collect();
                passes::strip_debug(&mut module);
                module.constants.values_mut().zip(names).for_each(|(constant, name)| constant.name = name);
            }
            transform(&mut module, options, is_specializing(options), &mut |_| {}).map(|()| module)
        };
        let module = run().map_err(|error| public_error(&error).locate(&binary))?;
        Ok(Self {
            module,
            is_specialized: is_specializing(options),
            origin: Arc::new((binary.into_owned(), options.clone())),
        })
    }

    /// The constants that can affect an entry point, by id. With `None`, the module must have one entry point.
    ///
    /// The code, the workgroup size or a type of the entry point depends on each. Permutations that differ only in
    /// other constants do the same there. Ask again after [`specialize`](Self::specialize): with a feature turned off,
    /// the constants that tune it drop out.
    pub fn constants(&self, entry_point: Option<&str>) -> Result<Vec<Constant<'_>>, Error> {
        let module = &self.module;
        let entry = passes::find_entry_point(module, entry_point).map_err(|error| self.locate(&error))?;
        let describe = |constant: ir::Constant| {
            let data = &module.constants[constant];
            Some(Constant {
                id: module.decoration_number(data.decorations, Decoration::SpecId)?,
                name: module.string(data.name),
            })
        };
        let mut constants: Vec<_> =
            passes::optimize::constants_of(module, entry).into_iter().filter_map(describe).collect();
        constants.sort_by_key(|constant| (constant.id, constant.name.is_empty()));
        constants.dedup_by_key(|constant| constant.id);
        Ok(constants)
    }

    /// The permutation in which each of these constants, by `SpecId` or name, has its value. The others stay open.
    ///
    /// A value is a number, a `bool` or the text of one, and must fit the constant's type.
    pub fn specialize(&self, values: impl IntoIterator<Item = (impl ToString, impl ToString)>) -> Result<Self, Error> {
        let mut module = self.module.clone();
        let mut values = values.into_iter();
        values
            .try_for_each(|(constant, value)| {
                passes::specialize(&mut module, &constant.to_string(), &value.to_string())
            })
            .and_then(|()| transform(&mut module, &self.origin.1, true, &mut |_| {}))
            .map_err(|error| self.locate(&error))?;
        Ok(Self { module, is_specialized: true, origin: self.origin.clone() })
    }

    /// The bytes of a little-endian module.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let (options, mut stripped) = (&self.origin.1, None);
        if options.strip_debug {
            passes::strip_debug(stripped.insert(self.module.clone()));
        }
        let module = stripped.as_ref().unwrap_or(&self.module);
        write(module, options, self.is_specialized, &mut |_| {}).map_err(|error| self.locate(&error))
    }

    fn locate(&self, error: &ir::Error) -> Error {
        public_error(error).locate(&self.origin.0)
    }
}

/// Assembly that states no version gets the environment's, as it does in the validator.
fn read<'a>(input: &'a [u8], options: &Options) -> Result<Binary<'a>, Error> {
    crate::format::read_for(input, options.target_env.map_or(Version::LATEST, TargetEnv::version))
}

fn is_specializing(options: &Options) -> bool {
    !options.specializations.is_empty() || options.freeze_spec_constants
}

/// The module, with the changes that are made only once and that need its names.
fn lift(binary: &Binary<'_>, options: &Options) -> Result<Module, ir::Error> {
    let mut module = ir::lift(binary, &LiftOptions::default())?;
    if let Some(name) = &options.entry_point {
        module.entry_points = vec![passes::find_entry_point(&module, Some(name))?.clone()];
    }
    for (constant, value) in &options.specializations {
        passes::specialize(&mut module, constant, value)?;
    }
    if options.freeze_spec_constants {
        passes::freeze(&mut module);
    }
    if options.strip_non_semantic {
        passes::strip_non_semantic(&mut module);
    }
    if !options.set_moves.is_empty() || !options.binding_moves.is_empty() {
        passes::renumber_bindings(&mut module, |slot| {
            let moved_set = || options.set_moves.iter().rfind(|it| it.0 == slot.0).map(|it| (it.1, slot.1));
            options.binding_moves.iter().rfind(|it| it.0 == slot).map(|it| it.1).or_else(moved_set).unwrap_or(slot)
        })?;
    }
    Ok(module)
}

fn transform(
    module: &mut Module,
    options: &Options,
    is_specialized: bool,
    finished: &mut dyn FnMut(&'static str),
) -> Result<(), ir::Error> {
    let settings = Settings {
        goal: options.goal.unwrap_or_default(),
        monomorphize: options.monomorphize,
        keep_interface: options.preserve_interface,
        keep_bindings: options.preserve_bindings,
    };
    let (mut finished, mut chosen) = (|pass: Pass| finished(pass.name()), Vec::new());
    if options.goal.is_some() {
        passes::optimize::optimize(module, &settings, &mut finished)?;
    } else {
        chosen.extend(options.monomorphize.then_some(Pass::Monomorphize));
        chosen.extend(AFTER_SPECIALIZING.iter().filter(|_| is_specialized));
    }
    chosen.extend(&options.passes);
    if chosen.is_empty() { Ok(()) } else { passes::optimize::run_passes(module, &chosen, &settings, &mut finished) }
}

fn write(
    module: &Module,
    options: &Options,
    is_specialized: bool,
    finished: &mut dyn FnMut(&'static str),
) -> Result<Vec<u8>, ir::Error> {
    // A fault of the input that the lift lets through, or a value that does not suit its constant, shows here.
    match ir::verify(module).into_iter().next() {
        Some(error) if is_specialized => {
            let usage = ir::Error::usage(error.message()).with_help("check the specialization constants' values");
            return Err(usage.at(error.offset().unwrap_or(0) as u32));
        }
        Some(error) => return Err(error),
        None => finished("verify"),
    }
    let is_pruned = options.goal.is_some() || is_specialized || options.passes.contains(&Pass::Prune);
    let mut lowering = LowerOptions::default();
    lowering.target_env = options.target_env.filter(|env| env.version() <= module.version);
    lowering.drop_unused_resources = is_pruned && !options.preserve_bindings;
    lowering.drop_unused_constants = is_pruned && !options.preserve_spec_constants;
    let words = ir::lower(module, &lowering)?;
    let mut bytes = Vec::with_capacity(4 * words.len());
    words.iter().for_each(|word| bytes.extend(word.to_le_bytes()));
    finished("lower");
    Ok(bytes)
}
