//! A file per topic. Each case is a few lines put into a small module, and the code that they must be refused with.

mod access_chains;
mod bitwise;
mod control_flow;
mod cooperative;
mod graphs;
mod heaps;
mod logical_pointers;
mod memory;
mod structure;
mod support;
mod tensor_layouts;
mod tensors;
mod variables;
