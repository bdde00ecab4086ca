//! The constant evaluator: one operation on scalars, and all the constants of a module.

mod constants;
mod float;
mod scalar;
mod specialize;

pub use constants::{Constant, Constants};
pub use scalar::{Scalar, Unfoldable, evaluate};
