//! The binding map, which each [`Output`](crate::Output) has.

pub use spirula_source::bindings::{
    BindingMap, Constant, Descriptor, Resource, ResourceKind, Sampler, Slot, SuppliedBuiltIn, Uniform, VERSION,
    Variable, Workgroup,
};
