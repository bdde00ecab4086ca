//! Checks a module against the rules of SPIR-V, its extensions and an environment, as `spirv-val` does.
//!
//! ```
//! use spirula::grammar::TargetEnv;
//! use spirula::validate::{self, Options};
//!
//! // The bytes of a `.spv` file, or assembly as here.
//! let shader = br#"
//!     OpCapability Shader
//!     OpMemoryModel Logical GLSL450
//!     OpEntryPoint Vertex %main "main"
//!     %void = OpTypeVoid
//!     %float = OpTypeFloat 32
//!     %one = OpConstant %float 1
//!     %signature = OpTypeFunction %void
//!     %main = OpFunction %void None %signature
//!     %start = OpLabel
//!     %flipped = OpNot %float %one
//!     OpReturn
//!     OpFunctionEnd"#;
//! let options = Options::new(TargetEnv::from_name("vulkan1.3").unwrap());
//! let errors = validate::module(shader, &options).unwrap_err();
//! assert_eq!(errors[0].code(), Some("bitwise.result-type"));
//! assert_eq!(errors[0].related().unwrap().instruction, "%float = OpTypeFloat 32");
//! ```

use std::fmt;
use std::ops::Deref;

use spirula_binary::Binary;
use spirula_text::Describer;
#[doc(inline)]
pub use spirula_validate::{DescriptorLayout, Limits, Options};

use crate::Error;

/// Validates a module in any [`Format`](crate::Format). Assembly that states no version gets the environment's.
///
/// # Errors
///
/// Each error has a [`code`](Error::code). Input that cannot be read at all gives one, `input.unreadable`.
pub fn module(input: &[u8], options: &Options) -> Result<(), Errors> {
    let read = crate::format::read_for(input, options.target_env.version());
    binary(&read.map_err(|error| Errors(vec![error.with_code("input.unreadable")]))?, options)
}

/// Validates a module that has been read.
///
/// # Errors
///
/// As for [`module`].
pub fn binary(binary: &Binary<'_>, options: &Options) -> Result<(), Errors> {
    let faults = spirula_validate::validate(binary, options);
    if faults.is_empty() {
        return Ok(());
    }
    let names = Describer::new(binary);
    Err(Errors(faults.iter().map(|fault| Error::of_fault(fault, binary, &names)).collect()))
}

/// The rules that a module breaks, in the order of its instructions. There is at least one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Errors(Vec<Error>);

impl Deref for Errors {
    type Target = [Error];

    fn deref(&self) -> &[Error] {
        &self.0
    }
}

impl IntoIterator for Errors {
    type Item = Error;
    type IntoIter = std::vec::IntoIter<Error>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

/// The first.
impl From<Errors> for Error {
    fn from(mut errors: Errors) -> Self {
        errors.0.swap_remove(0)
    }
}

/// A line for each.
impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter()
            .enumerate()
            .try_for_each(|(index, error)| write!(f, "{}{error}", if index == 0 { "" } else { "\n" }))
    }
}

impl std::error::Error for Errors {}
