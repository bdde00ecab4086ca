//! How back ends make the map's entries, which may gain fields and so have no literals outside this crate.

use spirula_grammar::BuiltIn;

use crate::{Constant, Descriptor, Sampler, Slot, SuppliedBuiltIn, Uniform, Variable, Workgroup};

#[doc(hidden)]
impl Slot {
    /// One that the source states.
    pub fn new(group: Option<u32>, index: u32) -> Self {
        Self { group, class: None, index, declared: true }
    }
}

#[doc(hidden)]
impl Workgroup {
    pub fn new(size: [u32; 3], ids: [Option<u32>; 3]) -> Self {
        Self { size, ids }
    }
}

#[doc(hidden)]
impl Sampler {
    pub fn new(descriptor: Descriptor, element: u32, count: u32) -> Self {
        Self { descriptor, element, count }
    }
}

#[doc(hidden)]
impl Uniform {
    /// One that is neither an array nor a matrix.
    pub fn new(name: String, type_name: String, element: u32, offset: u32) -> Self {
        Self {
            name,
            type_name,
            element,
            offset,
            length: None,
            array_stride: None,
            matrix_stride: None,
            row_major: false,
        }
    }
}

#[doc(hidden)]
impl Variable {
    /// One whose location the source states.
    pub fn new(name: String, location: u32) -> Self {
        Self { name, semantic: None, location, declared: true }
    }
}

#[doc(hidden)]
impl Constant {
    pub fn new(id: u32, macro_name: Option<String>) -> Self {
        Self { id, macro_name }
    }
}

#[doc(hidden)]
impl SuppliedBuiltIn {
    pub fn new(name: String, built_in: BuiltIn, is_attribute: bool) -> Self {
        Self { name, built_in, is_attribute }
    }
}
