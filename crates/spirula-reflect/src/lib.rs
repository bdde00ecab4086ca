//! The interface of a SPIR-V module: what a pipeline needs to know of it.
//!
//! One pass indexes the declarations, and one more follows each resource through the functions. Types go into a table
//! and are referred to by index, so a result is never larger than a fixed multiple of its module.

#![forbid(unsafe_code)]

mod constants;
mod entry_point;
mod error;
mod index;
mod interface;
mod lists;
mod matching;
mod options;
mod pipeline;
mod print;
mod reflection;
mod resources;
mod stage;
mod type_table;
mod types;
mod uses;
#[cfg(feature = "ash")]
mod vulkan;

pub use constants::SpecConstant;
pub use entry_point::{EntryPoint, Mode, PushConstants, Variable};
pub use error::Error;
pub use interface::{Format, Interpolation, StageVariable};
pub use options::Options;
pub use pipeline::{Conflict, Pipeline, PipelineBinding, PushConstantRange};
pub use print::{JSON_SCHEMA, RustNames, to_json, to_rust, to_table};
pub use reflection::{Reflection, bindings, reflect};
pub use resources::{Binding, Count, Declaration, DescriptorKind, Resource};
pub use stage::{Stage, Stages};
pub use types::{Image, Length, Member, Scalar, Type, TypeKind};
pub use uses::{Access, Heap, HeapUse, ResourceUse, SamplerPair};
