//! A file per topic. Each case is a few lines put into a small module, and the code that they must be refused with.

mod bitwise;
mod control_flow;
mod structure;
mod support;
