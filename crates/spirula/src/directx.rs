//! DirectX's resource model: the types of handles, and the bindings that hold them.
//!
//! A [`Handle`] is one of LLVM's `dx.*` target types. A [`Resource`] adds what the type leaves out, and gives HLSL's
//! spelling and the words of `annotateHandle`. A [`Binding`] adds the registers, and gives DXIL's metadata record.
//!
//! ```
//! use spirula::directx::{Class, Handle, Resource};
//!
//! let handle: Handle = r#"target("dx.Texture", <4 x float>, 1, 0, 0, 2)"#.parse()?;
//! assert_eq!(handle.class(), Class::Uav);
//!
//! let resource = Resource::new(handle);
//! assert_eq!(resource.hlsl("Element"), "RWTexture2D<float4>");
//! assert_eq!(resource.properties(), [0x1002, 0x409]);
//! # Ok::<(), spirula::directx::Error>(())
//! ```

#[doc(inline)]
pub use spirula_directx::{
    Access, Binding, Class, Contents, ElementType, Error, Family, FeedbackType, Field, Handle, Kind, Normalization,
    Record, Resource, SamplerType, records,
};
