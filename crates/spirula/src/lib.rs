//! A SPIR-V toolchain in pure Rust.
//!
//! [`convert`] takes a module from bytes to text in one call:
//!
//! ```
//! # #[cfg(all(feature = "glsl", feature = "text"))] {
//! use spirula::{Options, Target};
//!
//! // The bytes of a `.spv` file, or assembly as here.
//! let module = br#"
//!     OpCapability Shader
//!     OpMemoryModel Logical GLSL450
//!     OpEntryPoint GLCompute %main "main"
//!     OpExecutionMode %main LocalSize 64 1 1
//!     %void = OpTypeVoid
//!     %signature = OpTypeFunction %void
//!     %main = OpFunction %void None %signature
//!     %start = OpLabel
//!     OpReturn
//!     OpFunctionEnd"#;
//! let output = spirula::convert(module, &Options::new(Target::Glsl))?;
//! assert!(output.text().unwrap().contains("local_size_x = 64"));
//! # }
//! # Ok::<(), spirula::Error>(())
//! ```
//!
//! Only `build` touches files, threads or clocks. [`grammar`] and [`binary`] are always there, and each other part has
//! a feature:
//!
//! | Feature | Default | What it adds |
//! |---|---|---|
//! | `glsl` | on | [`Target::Glsl`], and the targets for OpenGL and OpenGL ES |
//! | `hlsl`, `dxil` | on | [`Target::Hlsl`] and [`Target::Dxil`], with their choices in [`hlsl`], and [`directx`] |
//! | `msl` | on | [`Target::Msl`], with its choices in [`msl`] |
//! | `wgsl` | on | [`Target::Wgsl`], with its choices in [`wgsl`] |
//! | `ir` | on | The IR and its builder, in [`ir`], its text as input, and [`Target::Ir`] and [`Target::Spirv`]; needs `text` |
//! | `link` | on | The linker, in [`link`] |
//! | `opt` | on | The optimizer and permutations, in [`opt`], and [`Options::optimize`] |
//! | `reflect` | on | Bindings, layouts and resource use, in [`reflect`] |
//! | `text` | on | The assembler and disassembler in [`text`], assembly as input, and [`Error::instruction`] |
//! | `validate` | on | The validator, in [`validate`]; needs `text` |
//! | `build` | off | `build`: builds from `spirula.toml`, as in a Cargo build script; needs the default features |
//! | `ash` | off | Reflection's results as the structures of `ash` 0.38 |
//! | `views` | off | `binary::view`: a borrowed struct for each instruction |
//! | `owned` | off | `binary::owned`: an enum of instructions, a module to edit, and a builder |
//!
//! Any feature with a target brings [`convert`] and [`bindings`].
//!
//! # Compatibility
//!
//! What these pages show is kept from one release to the next. Items that they hide, the wording of messages and the
//! exact text of an output are not, and nor are the other `spirula-*` crates where they are used directly. The public
//! types of other crates are `SmallVec` 1, the traits of `bytemuck` 1 and `bitflags` 2, and `ash` 0.38.

#![forbid(unsafe_code)]

#[cfg(feature = "_convert")]
pub mod bindings;
#[cfg(feature = "build")]
pub mod build;
#[cfg(feature = "build")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "_convert")]
mod convert;
#[cfg(any(feature = "hlsl", feature = "dxil"))]
pub mod directx;
mod error;
mod format;
#[cfg(any(feature = "hlsl", feature = "dxil"))]
pub mod hlsl;
#[cfg(feature = "ir")]
pub mod ir;
#[cfg(feature = "ir")]
mod ir_text;
#[cfg(feature = "link")]
pub mod link;
#[cfg(feature = "msl")]
pub mod msl;
#[cfg(feature = "opt")]
pub mod opt;
#[cfg(feature = "_convert")]
mod options;
#[cfg(feature = "reflect")]
pub mod reflect;
mod source_line;
#[cfg(feature = "text")]
mod strays;
#[cfg(feature = "_convert")]
mod target;
#[cfg(feature = "validate")]
pub mod validate;
#[cfg(feature = "wgsl")]
pub mod wgsl;

#[cfg(feature = "_convert")]
pub use convert::{Output, convert};
pub use error::{Error, ErrorKind, Related, SourceLine};
pub use format::{Format, read};
#[cfg(feature = "_convert")]
pub use options::Options;
#[doc(inline)]
pub use spirula_binary as binary;
#[doc(inline)]
pub use spirula_grammar as grammar;
#[doc(hidden)]
pub use spirula_grammar::plain::Plain;
#[cfg(feature = "glsl")]
pub use spirula_source::Producer;
#[cfg(feature = "text")]
#[doc(inline)]
pub use spirula_text as text;
#[cfg(feature = "_convert")]
pub use target::Target;
