//! The interface of a module: bindings, layouts and resource use.
//!
//! ```
//! # #[cfg(feature = "text")] {
//! use spirula::reflect::{self, DescriptorKind, Options, Pipeline};
//!
//! // The bytes of a `.spv` file, or assembly as here.
//! let shader = br#"
//!     OpCapability Shader
//!     OpMemoryModel Logical GLSL450
//!     OpEntryPoint GLCompute %main "main"
//!     OpExecutionMode %main LocalSize 64 1 1
//!     OpDecorate %nearest DescriptorSet 0
//!     OpDecorate %nearest Binding 3
//!     %void = OpTypeVoid
//!     %signature = OpTypeFunction %void
//!     %sampler = OpTypeSampler
//!     %pointer = OpTypePointer UniformConstant %sampler
//!     %nearest = OpVariable %pointer UniformConstant
//!     %main = OpFunction %void None %signature
//!     %start = OpLabel
//!     OpReturn
//!     OpFunctionEnd"#;
//! let reflection = reflect::module(shader, &Options::default())?;
//! assert_eq!(reflection.entry_points[0].workgroup_size, Some([64, 1, 1]));
//!
//! let binding = &Pipeline::new([&reflection]).bindings[0];
//! assert_eq!((binding.binding, binding.kind, binding.access.is_used()), (3, DescriptorKind::Sampler, false));
//! # }
//! # Ok::<(), spirula::Error>(())
//! ```

use spirula_binary::Binary;
#[doc(inline)]
pub use spirula_reflect::{
    Access, Binding, Conflict, Count, Declaration, DescriptorKind, EntryPoint, Format, Heap, HeapUse, Image,
    Interpolation, JSON_SCHEMA, Length, Member, Mode, Options, Pipeline, PipelineBinding, PushConstantRange,
    PushConstants, Reflection, Resource, ResourceUse, SamplerPair, Scalar, SpecConstant, Stage, StageVariable, Stages,
    Type, TypeKind, Variable, to_json, to_rust, to_table,
};

use crate::{Error, ErrorKind};

/// Reflects a module in any [`Format`](crate::Format). It need not be valid, as long as its meaning is clear.
///
/// # Errors
///
/// The error's [`kind`](Error::kind) tells whether the input or the options are at fault.
pub fn module(input: &[u8], options: &Options) -> Result<Reflection, Error> {
    let binary = crate::read(input)?;
    spirula_reflect::reflect(&binary, options).map_err(|error| public_error(&error, &binary))
}

/// Lists only the variables that have a binding, by set and binding. This is several times faster than [`module`].
///
/// # Errors
///
/// As for [`module`].
pub fn bindings(input: &[u8], options: &Options) -> Result<Vec<Declaration>, Error> {
    let binary = crate::read(input)?;
    spirula_reflect::bindings(&binary, options).map_err(|error| public_error(&error, &binary))
}

fn public_error(error: &spirula_reflect::Error, binary: &Binary<'_>) -> Error {
    let kind = if error.is_usage() { ErrorKind::Usage } else { ErrorKind::Invalid };
    Error::new(kind, error, error.offset(), Some(error.help())).locate(binary)
}
