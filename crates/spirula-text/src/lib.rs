//! SPIR-V assembly, in the syntax of Khronos' `spirv-as` and `spirv-dis`.
//!
//! ```
//! use spirula_binary::Binary;
//! use spirula_text::{AssembleOptions, DisassembleOptions, assemble, disassemble};
//!
//! let words = assemble("%f = OpTypeFloat 32  %c = OpConstant %f 0.5", &AssembleOptions::default())?;
//! let text = disassemble(&Binary::from_words(&words)?, &DisassembleOptions::default())?;
//! assert!(text.ends_with("%float_0_5 = OpConstant %float 0.5\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod asm;
mod dis;
mod hex;
mod number;
mod syntax;

pub use asm::{AssembleError, AssembleOptions, assemble, assemble_bytes};
#[doc(hidden)]
pub use asm::{decode_text, target_env_version};
#[doc(hidden)]
pub use dis::Describer;
pub use dis::{DisassembleError, DisassembleOptions, describe, disassemble, disassemble_to_bytes};
#[doc(hidden)]
pub use hex::is_hex_stream;
pub use hex::{HexError, parse_hex_stream};
