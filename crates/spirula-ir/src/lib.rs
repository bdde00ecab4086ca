//! Spirula's typed, structured, target-independent IR.
//!
//! A [`Module`] holds interned [types](TypeKind) and [constants](ConstantKind), globals, and functions. A function's
//! [`Body`] is a tree of regions stored flat, in the order that one would read it, so every walk is a plain loop and
//! no input can overflow the stack. Operations are SPIR-V's own, and their [`Operand`]s say what they are, so most
//! code handles an instruction without knowing it.

#![forbid(unsafe_code)]

mod body;
mod calls;
mod constants;
mod decorations;
mod effects;
mod entities;
mod error;
mod image_operands;
mod layout;
mod lift;
pub mod limits;
mod lower;
mod mentions;
mod module;
mod numbering;
mod op;
mod op_set;
mod pools;
mod scopes;
pub mod spare;
mod structure;
mod summary;
mod text;
mod type_name;
mod types;
mod typing;
mod verify;
mod view;

pub use body::{Body, Flags, Inst, Notes};
pub use constants::{ConstantData, ConstantKind};
pub use decorations::Decorated;
pub use effects::Effects;
pub use entities::{Constant, Decorations, Func, Global, LineId, List, Local, Operand, StructId, Symbol, Type};
pub use error::{Error, ErrorKind};
pub use image_operands::{ImageExtras, is_sparse};
pub use layout::{Extent, Layouter, Packing};
pub use lift::{LiftOptions, lift};
pub use lower::{LowerOptions, lower};
pub use mentions::Mentions;
pub use module::{EntryPoint, Function, GlobalData, Line, Module};
pub use numbering::Numbering;
pub use op::{Exit, Op, StdOp, When};
pub use op_set::OpSet;
pub use pools::widen_hash;
pub use structure::{ExitView, Structure};
pub use summary::{ScalarKind, Summary};
pub use text::print;
#[cfg(feature = "parse")]
pub use text::{ParseError, is_text, parse};
pub use types::{ImageType, MatrixLayout, Member, Stride, Struct, TypeKind};
pub use typing::TAKE_CALLBACKS;
pub use verify::{verify, verify_form};
pub use view::View;
