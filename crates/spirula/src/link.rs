//! Links shaders or kernels with their libraries, and keeps only what is reached.
//!
//! ```
//! # #[cfg(feature = "text")] {
//! use spirula::link::{self, Input, Options};
//!
//! // The bytes of `.spv` files, or assembly as here.
//! let shader = br#"
//!     OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
//!     OpEntryPoint GLCompute %main "main"  OpExecutionMode %main LocalSize 1 1 1
//!     OpDecorate %work LinkageAttributes "work" Import
//!     %void = OpTypeVoid  %signature = OpTypeFunction %void
//!     %work = OpFunction %void None %signature  OpFunctionEnd
//!     %main = OpFunction %void None %signature  %start = OpLabel
//!     %call = OpFunctionCall %void %work  OpReturn  OpFunctionEnd"#;
//! let library = br#"
//!     OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
//!     OpDecorate %idle LinkageAttributes "idle" Export
//!     %void = OpTypeVoid  %signature = OpTypeFunction %void
//!     %idle = OpFunction %void None %signature  %start = OpLabel  OpReturn  OpFunctionEnd"#;
//! let (shader, library) = (Input::new("shader", shader)?, Input::new("library", library)?);
//!
//! let missing = link::modules([&shader, &library], &Options::default()).unwrap_err();
//! assert_eq!(missing.message(), "`work` is imported by shader, but not exported by library");
//! let linked = link::modules([&shader, &library], &Options::default().bind("work", "idle"))?;
//! assert!(linked.starts_with(&spirula::binary::MAGIC.to_le_bytes()));
//! # }
//! # Ok::<(), spirula::Error>(())
//! ```

use spirula_binary::Binary;
use spirula_grammar::Version;
#[doc(inline)]
pub use spirula_link::Options;

use crate::{Error, ErrorKind};

/// A module to link, which can serve any number of links.
#[derive(Clone, Debug)]
pub struct Input<'a> {
    name: &'a str,
    binary: Binary<'a>,
}

impl<'a> Input<'a> {
    /// Reads a module in any [`Format`](crate::Format). Messages call it `name`.
    ///
    /// # Errors
    ///
    /// As for [`read`](crate::read).
    pub fn new(name: &'a str, input: &'a [u8]) -> Result<Self, Error> {
        Ok(Self { name, binary: crate::read(input)? })
    }

    /// Its version of SPIR-V.
    pub fn version(&self) -> Version {
        self.binary.header().version
    }
}

/// Links valid modules into one, and returns its words.
///
/// # Errors
///
/// The message names the inputs concerned. An [offset](Error::offset) is in one of them: for a symbol, in the importer
/// or the second exporter.
pub fn modules<'i>(inputs: impl IntoIterator<Item = &'i Input<'i>>, options: &Options) -> Result<Vec<u8>, Error> {
    let inputs: Vec<_> = inputs.into_iter().map(|input| (input.name, &input.binary)).collect();
    let bytes = |words: Vec<u32>| words.into_iter().flat_map(u32::to_le_bytes).collect();
    spirula_link::link(&inputs, options).map(bytes).map_err(|error| {
        let kind = if error.is_usage() { ErrorKind::Usage } else { ErrorKind::Invalid };
        let public = Error::new(kind, &error, error.place().map(|place| place.1), Some(error.help()));
        match error.place() {
            Some((input, _)) => public.locate(inputs[input].1),
            None => public,
        }
    })
}
