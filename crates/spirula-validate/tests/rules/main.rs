//! A file per topic. Each case is a few lines put into a small module, and the code that they must be refused with.

mod access_chains;
mod annotations;
mod bitwise;
mod control_flow;
mod cooperative;
mod decorations;
mod entry_points;
mod graphs;
mod heaps;
mod interfaces;
mod layouts;
mod logical_pointers;
mod memory;
mod modes;
mod stages;
mod structure;
mod support;
mod tensor_layouts;
mod tensors;
mod variables;
