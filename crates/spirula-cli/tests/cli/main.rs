//! End-to-end tests of the binary: one program with a module for each topic, so that it is linked once.

mod bad_input;
mod build;
mod contributing;
mod convert;
mod diff;
#[cfg(unix)]
mod drop_in;
mod explain;
mod folders;
mod graph;
mod hlsl;
#[cfg(target_os = "linux")]
mod interruptions;
mod ir_text;
mod limits;
mod link;
mod manual;
mod modules;
mod msl;
mod optimize;
mod reflect;
#[cfg(target_os = "linux")]
mod streams;
mod support;
mod text;
mod usage;
mod validate;
