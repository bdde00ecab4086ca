//! The resources that a shader declares, and the types that stand for them in its metadata.

use spirula_directx::shader::system_values::{SUPPLIED_BUFFER, SUPPLIED_BYTES};
use spirula_directx::shader::{Assignment, SPECIAL_SPACE, SUPPLIED_REGISTER};
use spirula_directx::{Binding, Class, Contents, Handle, Kind, Resource};
use spirula_ir::Error;

use crate::code::{Definition, Space, Ty, Types};
use crate::refusal;

pub(crate) struct Declared {
    pub(crate) binding: Binding,
    /// Its number within its class.
    pub(crate) id: u32,
    /// Whether atomics of 64 bits reach it.
    pub(crate) has_wide_atomics: bool,
}

/// In the order of the assignment's declarations.
pub(crate) fn declare(assignment: &Assignment) -> Result<Vec<Declared>, Error> {
    let mut counts = [0; 4];
    let declare = |binding: &Binding| {
        // The greatest number stands for no bound.
        if binding.count.is_some_and(|count| count == 0 || binding.register.saturating_add(count) == u32::MAX) {
            return Err(refusal("an array of no resources, or one that reaches the last register"));
        }
        let count = &mut counts[binding.resource.handle.class() as usize];
        *count += 1;
        Ok(Declared { binding: binding.clone(), id: *count - 1, has_wide_atomics: false })
    };
    assignment.declarations.iter().map(|it| &it.1.binding).map(declare).collect()
}

/// The constant buffer of the built-ins that the application supplies, to follow the others.
pub(crate) fn supplied(others: &[Declared]) -> Declared {
    let resource = Resource::new(Handle::constants(SUPPLIED_BYTES));
    Declared {
        binding: Binding::new(SUPPLIED_BUFFER, resource, SPECIAL_SPACE, SUPPLIED_REGISTER),
        id: others.iter().filter(|it| it.class() == Class::CBuffer).count() as u32,
        has_wide_atomics: false,
    }
}

impl Declared {
    pub(crate) fn class(&self) -> Class {
        self.binding.resource.handle.class()
    }

    pub(crate) fn kind(&self) -> Kind {
        self.binding.resource.handle.dimension()
    }

    pub(crate) fn last_register(&self) -> u32 {
        self.binding.count.map_or(u32::MAX, |count| self.binding.register + count - 1)
    }

    /// The type of a texel's components, and their number.
    pub(crate) fn texel(&self) -> Option<(Ty, u32)> {
        let contents = self.binding.resource.handle.resource_type().filter(|_| self.kind().is_typed())?;
        match contents.components()? {
            (Contents::Float(bits), count) => Some((Ty::float(*bits), count)),
            (Contents::Int(bits), count) => Some((Ty::int(*bits), count)),
            _ => None,
        }
    }

    /// The type of its symbol. Readers take the texel from the struct's first member, and know the rest by its name.
    pub(crate) fn symbol_type(&self, types: &mut Types) -> Ty {
        let plain = Resource::new(self.binding.resource.handle.clone());
        let (name, member) = match (self.texel(), self.class()) {
            (Some((scalar, 1)), _) => (["class.", &plain.hlsl("")].concat(), scalar),
            (Some((scalar, count)), _) => {
                (["class.", &plain.hlsl("")].concat(), types.intern(Definition::Vector(count, scalar)))
            }
            (_, Class::CBuffer) => {
                let (rows, row) = (plain.properties()[1].div_ceil(16), types.intern(Definition::Vector(4, Ty::I32)));
                (format!("constants{rows}"), types.intern(Definition::Array(rows, row)))
            }
            _ => (["struct.", &plain.hlsl("")].concat(), Ty::I32),
        };
        let mut ty = types.structure(name, &[member]);
        if self.binding.count != Some(1) {
            ty = types.intern(Definition::Array(self.binding.count.unwrap_or(0), ty));
        }
        types.pointer(ty, Space::Thread)
    }
}
