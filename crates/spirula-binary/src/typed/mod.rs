//! What the views and the owned instructions share: the types of their fields, and reading those from words.

mod cursor;
mod id;
mod masked;

pub(crate) use cursor::{Cursor, Read};
pub use id::{Id, IdMemorySemantics, IdRef, IdResult, IdResultType, IdScope, Member, PhiSource};
pub use masked::Masked;
