//! SPIR-V's grammar as static tables, and the queries on them.
//!
//! Opcodes, enumerants and masks are plain numbers with named constants, so a value from a newer grammar passes
//! through unharmed. Each known value has an [`Entry`] that gives its name, operands and availability.
//!
//! ```
//! use spirula_grammar::{Code, OperandKind, StorageClass};
//!
//! let load = Code::from_name("OpLoad").and_then(Code::entry).unwrap();
//! assert_eq!(load.operands()[2].kind, OperandKind::IdRef);
//! assert_eq!(load.operand_names().nth(2), Some("Pointer"));
//! assert_eq!(StorageClass(12).to_string(), "StorageBuffer");
//! ```

#![no_std]
#![forbid(unsafe_code)]

mod built_in;
mod capability;
mod code;
mod entry;
mod ext_set;
mod generator;
mod kind;
#[doc(hidden)]
pub mod limits;
mod macros;
#[doc(hidden)]
pub mod plain;
mod stage;
mod suggest;
mod target_env;
mod version;

#[rustfmt::skip]
mod generated {
    pub(crate) mod names;
    pub(crate) mod tables;
}

pub use capability::{CapabilitySet, extensions};
pub use code::Code;
pub use entry::{Availability, Entry, OperandSpec, Quantifier, Table};
pub use generated::names::*;
pub use generator::Generator;
pub use kind::{Category, Enumerant};
#[doc(hidden)]
pub use stage::EntryChoice;
#[doc(hidden)]
pub use suggest::{near_miss, nearest};
pub use target_env::TargetEnv;
pub use version::Version;
