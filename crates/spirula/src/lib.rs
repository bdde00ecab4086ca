//! A SPIR-V toolchain in pure Rust.

#![forbid(unsafe_code)]

mod error;
mod format;
#[cfg(feature = "ir")]
pub mod ir;
mod plain;
mod source_line;

pub use error::{Error, ErrorKind, SourceLine};
pub use format::{Format, read};
pub use plain::Plain;
#[doc(inline)]
pub use spirula_binary as binary;
#[doc(inline)]
pub use spirula_grammar as grammar;
#[cfg(feature = "text")]
#[doc(inline)]
pub use spirula_text as text;
