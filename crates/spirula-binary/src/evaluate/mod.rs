//! The constant evaluator: one operation on scalars, and all the constants of a module.

mod constants;
mod float;
mod parse;
mod scalar;
mod specialize;

pub use constants::{Constant, Constants};
pub use parse::ScalarType;
pub use scalar::{Scalar, Unfoldable, evaluate};
