//! A SPIR-V toolchain in pure Rust.

#![forbid(unsafe_code)]

mod error;
mod format;
mod plain;

pub use error::{Error, ErrorKind, SourceLine};
pub use format::Format;
pub use plain::Plain;
#[doc(inline)]
pub use spirula_binary as binary;
#[doc(inline)]
pub use spirula_grammar as grammar;
