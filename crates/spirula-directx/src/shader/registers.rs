//! Gives each resource its registers.
//!
//! The place follows from the set and binding alone, so that the stages of a pipeline agree without seeing each other.

use std::hash::Hash;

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
    of_global: SmallVec<[Option<u32>; 16]>,
    /// Whether several globals may have one binding. A texture and its sampler do not count.
    has_aliases: bool,
}

impl Assignment {
    /// The index of the declaration that stands for a global.
    #[inline]
    pub fn index_of(&self, global: Global) -> Option<usize> {
        Some((*self.of_global.get(global.index())?)? as usize)
    }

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
        (binding.space, binding.register) = (space, register);
        if assignment.has_aliases {
            let view = views.entry((class, *descriptor, is_record)).or_default();
            binding.space = space.saturating_add(view.saturating_mul(SPACES_PER_VIEW));
            *view += 1;
        }
    }
    if let Some((global, Bound { binding, .. })) = displaced(&assignment.declarations) {
        let letter = binding.resource.handle.class().letter();
        let message = format!("register {letter}{} of space {} is taken", binding.register, binding.space);
        let error = if options.registers.is_empty() { Error::unsupported(message) } else { Error::usage(message) };
        return Err(error
            .at(module.globals[*global].offset)
            .with_help("choose other registers for the resources that meet there"));
    }
    options.registers.iter().try_for_each(|it| check_class(module, &assignment.declarations, it))?;
    Ok(assignment)
}

/// A declaration whose registers an earlier one has, or the supplied built-ins, or Direct3D itself.
fn displaced(declarations: &[(Global, Bound)]) -> Option<&(Global, Bound)> {
    // The first and last register of each, counted through all classes and spaces.
    let place = |class: Class, space: u32, register: u32| (class, u64::from(space) << 32 | u64::from(register));
    let supplied = place(Class::CBuffer, SPECIAL_SPACE, SUPPLIED_REGISTER);
    let mut ranges: SmallVec<[_; 8]> = smallvec![(supplied, supplied, None)];
    for (index, declaration @ (_, Bound { binding, .. })) in declarations.iter().enumerate() {
        if binding.space >= RESERVED_SPACES {
            return Some(declaration);
        }
        let last = binding.count.map_or(u32::MAX, |count| binding.register.saturating_add(count.max(1) - 1));
        let [first, last] =
            [binding.register, last].map(|it| place(binding.resource.handle.class(), binding.space, it));
        ranges.push((first, last, Some(index)));
    }
    ranges.sort_unstable_by_key(|it| it.0);
    let pair = ranges.windows(2).find(|it| it[0].1 >= it[1].0)?;
    declarations.get(pair[0].2.max(pair[1].2)?)
}

/// A register must be of a class that its binding has, if the shader uses that binding.
fn check_class(module: &Module, declarations: &[(Global, Bound)], chosen: &Register) -> Result<(), Error> {
    let classes = declarations
        .iter()
        .filter(|it| it.1.descriptor == chosen.descriptor)
        .filter(|it| module.global_class(it.0) != StorageClass::ShaderRecordBufferKHR)
        .map(|it| it.1.binding.resource.handle.class());
    match classes.clone().min() {
        Some(other) if chosen.class != Class::Sampler && classes.clone().all(|it| it != chosen.class) => {
            let (letter, register, other) = (chosen.class.letter(), chosen.register, other.letter());
            Err(Error::usage(format!("{letter}{register} is chosen for a resource that takes a `{other}` register")))
        }
        _ => Ok(()),
    }
}

/// The globals that may be resources, and that are used or kept.
fn candidates(module: &Module, uses: &Uses, options: &HlslOptions) -> SmallVec<[(Global, Option<Descriptor>); 8]> {
    let mut kept = Vec::new();
    if options.keep_unused {
        kept.resize(module.globals.len(), false);
        module.entry_points.iter().flat_map(|it| &it.interface).for_each(|it| kept[it.index()] = true);
    }
    // Its image and its sampler stand for it.
    let is_combined =
        |it| matches!(module.kind(module.innermost_element(module.contents(it))), TypeKind::SampledImage(_));
    let mut found = SmallVec::new();
    for global in module.globals.keys().filter(|&it| uses.mentions(it) || kept.get(it.index()) == Some(&true)) {
        use StorageClass as S;
        if matches!(
            module.global_class(global),
            S::Uniform | S::StorageBuffer | S::PushConstant | S::ShaderRecordBufferKHR
        ) || module.is_handle(module.contents(global)) && !is_combined(global)
        {
            found.push((global, Descriptor::of(module, global)));
        }
    }
    found
}

/// One declaration serves the globals of a binding whose types agree. All storage buffers do, since they are bytes.
fn merge(module: &Module, uses: &Uses, packer: &mut Packer, options: &HlslOptions) -> Result<Assignment, Error> {
    let candidates = candidates(module, uses, options);
    let is_sampler = |global| module.kind(module.innermost_element(module.contents(global))) == TypeKind::Sampler;
    let mut places: SmallVec<[_; 8]> = candidates.iter().map(|it| (it.1, is_sampler(it.0))).collect();
    places.sort_unstable();
    let mut result = Assignment {
        declarations: Vec::with_capacity(candidates.len()),
        of_global: smallvec![None; module.globals.len()],
        has_aliases: places.windows(2).any(|it| it[0] == it[1]),
    };
    let mut known = FxHashMap::default();
    for &(global, descriptor) in &candidates {
        let (data, mut index) = (&module.globals[global], result.declarations.len());
        let resource =
            uses.resource(module, global, packer, options.all_writable).map_err(|error| error.at(data.offset))?;
        let Some(resource) = resource.filter(|_| module.built_in(data.decorations).is_none()) else { continue };
        if result.has_aliases {
            index = *known.entry((descriptor, declared_type(module, global, &resource))).or_insert(index);
        }
        if let Some((_, Bound { binding: earlier, .. })) = result.declarations.get_mut(index) {
            earlier.resource.is_coherent |= resource.is_coherent;
            if resource.handle.is_writeable() {
                earlier.resource.handle = resource.handle;
            }
        } else {
            let mut binding = Binding::new(String::new(), resource, 0, 0);
            binding.count = bindings::count(module, global);
            result.declarations.push((global, Bound { descriptor, binding }));
        }
        result.of_global[global.index()] = Some(index as u32);
    }
    Ok(result)
}

/// All that tells the declarations of one binding apart.
fn declared_type(module: &Module, global: Global, resource: &crate::Resource) -> impl Eq + Hash + use<> {
    let kind = resource.handle.dimension();
    let lengths: Vec<_> = std::iter::successors(Some(module.contents(global)), |&ty| module.part_type(ty, None))
        .map_while(|ty| matches!(module.kind(ty), TypeKind::Array { .. }).then(|| module.part_count(ty)))
        .collect();
    let block = (kind == Kind::CBuffer).then_some(module.globals[global].ty);
    (lengths, (kind != Kind::RawBuffer).then(|| resource.clone()), block)
}
