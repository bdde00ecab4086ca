//! Gives each resource its registers.
//!
//! The place follows from the set and binding alone, so that the stages of a pipeline agree without seeing each other.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use spirula_bindings::{self as bindings, Descriptor, Resource, ResourceKind, Slot};
use spirula_grammar::StorageClass;
use spirula_ir::{Error, Global, Module, TypeKind};

use super::{HlslOptions, Packer, Uses};
use crate::{Binding, Class, Kind};

/// The space of the constant buffers that have no set: push constants, supplied built-ins and the shader record.
pub const SPECIAL_SPACE: u32 = 999;
const PUSH_REGISTER: u32 = 0;
/// The register of the built-ins that the application supplies.
pub const SUPPLIED_REGISTER: u32 = 1;
const RECORD_REGISTER: u32 = 2;

/// An array takes many registers for one binding, so it gets a space of its own.
const SPACES_PER_SET: u32 = 1000;
/// How much further each other view of a binding lies.
const SPACES_PER_VIEW: u32 = 1_000_000;
/// Direct3D keeps the spaces from here on.
const RESERVED_SPACES: u32 = 0xffff_fff0;

/// A place that the caller has chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    /// Where the module has the resource; `None` for the push constants.
    pub descriptor: Option<Descriptor>,
    /// Which part of it is meant, since a combined sampler has two.
    pub class: Class,
    /// The first register.
    pub register: u32,
    /// The space.
    pub space: u32,
}

/// A resource in its registers, and where the module has it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bound {
    /// `None` for push constants and shader records.
    pub descriptor: Option<Descriptor>,
    /// Its type and registers.
    pub binding: Binding,
}

/// The resources that a shader declares.
pub struct Assignment {
    /// Each with the first global that it stands for. The names are still empty.
    pub declarations: Vec<(Global, Bound)>,
    /// For each global, the index of its declaration.
    pub of_global: FxHashMap<Global, usize>,
}

impl Assignment {
    /// What the binding map says of a declaration.
    pub fn listed(&self, module: &Module, index: usize, name: String) -> Option<Resource> {
        let (global, Bound { binding, .. }) = &self.declarations[index];
        let mut slot = Slot::new(Some(binding.space), binding.register);
        slot.class = Some(binding.resource.handle.class().letter());
        let mut resource = Resource::of(module, *global, ResourceKind::of(module, *global)?, name);
        resource.slot = Some(slot);
        Some(resource)
    }
}

/// Declares each resource that is used or kept, in registers of its own.
pub fn assign(module: &Module, uses: &Uses, packer: &mut Packer, options: &HlslOptions) -> Result<Assignment, Error> {
    let mut assignment = merge(module, uses, packer, options)?;
    if assignment.declarations.is_empty() {
        return Ok(assignment);
    }
    let mut taken = BTreeMap::from([((Class::CBuffer, SPECIAL_SPACE, SUPPLIED_REGISTER), SUPPLIED_REGISTER)]);
    let mut views = FxHashMap::<_, u32>::default();
    for (global, Bound { descriptor, binding }) in &mut assignment.declarations {
        let class = binding.resource.handle.class();
        let is_record = module.global_class(*global) == StorageClass::ShaderRecordBufferKHR;
        let chosen =
            options.registers.iter().rfind(|it| (it.descriptor, it.class) == (*descriptor, class) && !is_record);
        let (space, register) = match (chosen, *descriptor) {
            (Some(chosen), _) => (chosen.space, chosen.register),
            (_, None) => (SPECIAL_SPACE, if is_record { RECORD_REGISTER } else { PUSH_REGISTER }),
            (_, Some(Descriptor { set, binding: index })) if binding.count == Some(1) => (set, index),
            (_, Some(Descriptor { set, binding })) => {
                (set.saturating_add(1).saturating_mul(SPACES_PER_SET).saturating_add(binding), 0)
            }
        };
        let view = views.entry((class, *descriptor, is_record)).or_default();
        (binding.space, binding.register) = (space.saturating_add(view.saturating_mul(SPACES_PER_VIEW)), register);
        *view += 1;
        let last = binding.count.map_or(u32::MAX, |count| register.saturating_add(count.max(1) - 1));
        let before = taken.range((class, binding.space, 0)..=(class, binding.space, last)).next_back();
        if before.is_some_and(|(_, &end)| end >= register) || binding.space >= RESERVED_SPACES {
            let message = format!("register {}{register} of space {} is taken", class.letter(), binding.space);
            let error = if options.registers.is_empty() { Error::unsupported(message) } else { Error::usage(message) };
            return Err(error
                .at(module.globals[*global].offset)
                .with_help("choose other registers for the resources that meet there"));
        }
        taken.insert((class, binding.space, register), last);
    }
    for it in &options.registers {
        let has = |class: &Class| views.contains_key(&(*class, it.descriptor, false));
        if let Some(other) =
            Class::ALL.iter().find(|it| has(it)).filter(|_| !has(&it.class) && it.class != Class::Sampler)
        {
            return Err(Error::usage(format!(
                "{}{} is chosen for a resource that takes a `{}` register",
                it.class.letter(),
                it.register,
                other.letter()
            )));
        }
    }
    Ok(assignment)
}

/// One declaration serves the globals of a binding whose types agree. All storage buffers do, since they are bytes.
fn merge(module: &Module, uses: &Uses, packer: &mut Packer, options: &HlslOptions) -> Result<Assignment, Error> {
    let mut kept: SmallVec<[_; 64]> = smallvec![false; module.globals.len()];
    module.entry_points.iter().flat_map(|it| &it.interface).for_each(|it| kept[it.index()] = options.keep_unused);
    let mut result = Assignment { declarations: Vec::new(), of_global: FxHashMap::default() };
    let mut known = FxHashMap::default();
    for global in module.globals.keys().filter(|&it| kept[it.index()] || uses.mentions(it)) {
        let (data, contents) = (&module.globals[global], module.contents(global));
        if matches!(module.global_class(global), StorageClass::Input | StorageClass::Output)
            && !module.is_handle(contents)
        {
            continue;
        }
        let resource =
            uses.resource(module, global, packer, options.all_writable).map_err(|error| error.at(data.offset))?;
        let Some(resource) = resource.filter(|_| module.built_in(data.decorations).is_none()) else { continue };
        let (descriptor, kind) = (Descriptor::of(module, global), resource.handle.dimension());
        let lengths: Vec<_> = std::iter::successors(Some(contents), |&ty| module.part_type(ty, None))
            .map_while(|ty| matches!(module.kind(ty), TypeKind::Array { .. }).then(|| module.part_count(ty)))
            .collect();
        let key = (
            descriptor,
            lengths,
            (kind != Kind::RawBuffer).then(|| resource.clone()),
            (kind == Kind::CBuffer).then_some(data.ty),
        );
        let index = *known.entry(key).or_insert(result.declarations.len());
        if let Some((_, Bound { binding: earlier, .. })) = result.declarations.get_mut(index) {
            earlier.resource.is_coherent |= resource.is_coherent;
            if resource.handle.is_writeable() {
                earlier.resource.handle = resource.handle;
            }
        } else {
            let mut binding = Binding::new("", resource, 0, 0);
            binding.count = bindings::count(module, global);
            result.declarations.push((global, Bound { descriptor, binding }));
        }
        result.of_global.insert(global, index);
    }
    Ok(result)
}
