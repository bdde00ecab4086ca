//! DirectX's resource model: the types of handles, and the bindings that hold them.
//!
//! A [`Handle`] is one of LLVM's `dx.*` target types. A [`Resource`] adds what the type leaves out, and gives HLSL's
//! spelling and the words of `annotateHandle`. A [`Binding`] adds the registers, and gives DXIL's metadata record.
//!
//! ```
//! use spirula_directx::{Class, Handle, Resource};
//!
//! let handle: Handle = r#"target("dx.Texture", <4 x float>, 1, 0, 0, 2)"#.parse()?;
//! assert_eq!(handle.class(), Class::Uav);
//!
//! let resource = Resource::new(handle);
//! assert_eq!(resource.hlsl("Element"), "RWTexture2D<float4>");
//! assert_eq!(resource.properties(), [0x1002, 0x409]);
//! # Ok::<(), spirula_directx::Error>(())
//! ```

#![forbid(unsafe_code)]

mod binding;
mod contents;
mod handle;
mod kinds;
mod parse;
mod resource;
#[cfg(feature = "shader")]
#[doc(hidden)]
pub mod shader;

pub use binding::{Binding, Field, Record, records};
pub use contents::Contents;
pub use handle::{Access, Family, Handle};
pub use kinds::{Class, ElementType, FeedbackType, Kind, SamplerType};
pub use resource::{Normalization, Resource};

/// Why parameters or text do not make a [`Handle`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are too few or too many parameters.
    #[error("{} takes {types} type and {integers} integer parameters", family.name())]
    Count {
        /// The type that was asked for.
        family: Family,
        /// How many types it takes.
        types: usize,
        /// How many integers it takes.
        integers: usize,
    },
    /// A parameter has a value that the type does not allow.
    #[error("{} does not allow this {parameter}", family.name())]
    Parameter {
        /// The type that was asked for.
        family: Family,
        /// The parameter's name.
        parameter: &'static str,
    },
    /// The text is not LLVM's spelling of a handle type.
    #[error("expected {expected} at byte {offset}")]
    Syntax {
        /// What would have been right.
        expected: &'static str,
        /// Where.
        offset: usize,
    },
}
