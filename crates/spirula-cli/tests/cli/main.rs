//! End-to-end tests of the binary: one program with a module for each topic, so that it is linked once.

mod bad_input;
mod convert;
mod explain;
mod folders;
mod hlsl;
mod ir_text;
mod link;
mod modules;
mod optimize;
mod reflect;
#[cfg(target_os = "linux")]
mod streams;
mod support;
mod text;
mod usage;
mod validate;
