//! SPIR-V at the level of words: lossless, and for any module.
//!
//! [`Binary`] checks once that the words divide into instructions. After that, walking them cannot fail and
//! allocates nothing.
//!
//! ```
//! use spirula_binary::Binary;
//! use spirula_grammar::Code;
//!
//! let words = [0x0723_0203, 0x0001_0000, 0, 1, 0, 0x0002_0011, 1];
//! let binary = Binary::from_words(&words)?;
//! assert_eq!(binary.instructions().next().unwrap().code(), Code::Capability);
//! # Ok::<(), spirula_binary::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Look up sections, definitions, names, decorations and functions | [`Module`] |
//! | Read operands by name | The `view` module, with the feature `views` |
//! | Edit or build a module | The `owned` module, with the feature `owned` |
//! | Visit or rewrite every id | [`RawInstruction::for_each_id`], [`Binary::map_ids`] |
//! | Copy or filter instructions | [`Writer`] |
//! | Find the version, capabilities and extensions that a module needs | [`Requirements`] |
//! | Evaluate or specialize constants | [`Constants`], [`evaluate`] |

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod error;
mod evaluate;
mod id_map;
mod ids;
mod index;
mod module;
mod operands;
#[cfg(feature = "owned")]
pub mod owned;
mod raw;
mod reader;
mod requirements;
mod section;
mod shape;
mod string;
#[cfg(any(feature = "views", feature = "owned"))]
mod typed;
#[cfg(feature = "views")]
pub mod view;
mod writer;

pub use error::{Error, ErrorKind, Foreign};
pub use evaluate::{Constant, Constants, Scalar, ScalarType, Unfoldable, evaluate};
#[doc(hidden)]
pub use id_map::IdMap;
pub use index::{Definitions, LazyContext};
pub use module::{Annotation, Function, Module};
pub use operands::{OperandContext, RawOperand};
pub use raw::{Instructions, RawInstruction};
pub use reader::{Binary, HEADER_WORDS, Header, MAGIC};
pub use requirements::Requirements;
pub use section::Section;
pub use string::LiteralString;
#[cfg(any(feature = "views", feature = "owned"))]
pub use typed::{Id, IdMemorySemantics, IdRef, IdResult, IdResultType, IdScope, Masked, Member, PhiSource};
pub use writer::Writer;
