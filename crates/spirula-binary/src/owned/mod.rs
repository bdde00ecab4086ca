//! Instructions and modules that own their operands, to edit and to build.
//!
//! Reading and writing again gives the same words, for any module whose known instructions have all their operands.
//!
//! ```
//! use spirula_binary::Binary;
//! use spirula_binary::owned::{Decoration, Instruction, Module};
//!
//! // Move every resource to descriptor set 2.
//! # let words = [0x0723_0203, 0x0001_0000, 0, 2, 0, 0x4_0047, 1, 34, 0];
//! let mut module = Module::parse(&Binary::from_words(&words)?)?;
//! for instruction in &mut module.annotations {
//!     if let Instruction::Decorate { decoration: Decoration::DescriptorSet { descriptor_set }, .. } = instruction {
//!         *descriptor_set = 2;
//!     }
//! }
//! let edited: Vec<u32> = module.to_words()?;
//! # assert_eq!(edited[8], 2);
//! # Ok::<(), spirula_binary::Error>(())
//! ```

mod builder;
mod field;
mod instruction;
mod module;
mod operand;
mod shorthands;

pub use builder::Builder;
pub(crate) use field::Field;
pub use instruction::Instruction;
pub use module::{Block, Function, Module};
pub use operand::{Case, Decoration, ExecutionMode, List, Literal, Operation};
