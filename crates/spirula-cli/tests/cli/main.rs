//! End-to-end tests of the binary: one program with a module for each topic, so that it is linked once.

#![allow(dead_code, reason = "the topics use only part of what they share")]

mod explain;
mod support;
mod text;
mod usage;
