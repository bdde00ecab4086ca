//! The resources behind a module's bindings and push constants.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Context;
use ash::vk::{self, ImageUsageFlags as Usage, ImageViewType as View};
use spirula::grammar::{Code, Decoration, Dim, ImageFormat, StorageClass};
use spirula::reflect::Pipeline;

use super::data::{Content, Number, Role};
use super::formats;
use super::interface::{Interface, Variable, unsupported};
use super::layout::Layout;
use super::plan::Plan;
use crate::conform::suite::Verdict;
use crate::conform::worker::job::{Binding, Image, Sampler, Shape, TARGET_SIZE};

/// lavapipe has eight sets, and the last is the partner stage's.
pub(super) const PARTNER_SET: u32 = 7;
const PUSH_CONSTANT_BYTES: usize = 256;
/// The length of a runtime array of descriptors.
pub(super) const RUNTIME_DESCRIPTORS: u32 = 64;
const MOST_DESCRIPTORS: u32 = 4096;
/// The elements of an array of descriptors take turns among this many resources.
const DISTINCT_ELEMENTS: u32 = 5;
/// The components in an image's pattern: four times a prime, so that no row, layer or level repeats another.
pub(super) const PATTERN: usize = 4 * 131;

/// The variables at one binding.
#[derive(Default)]
struct Slot {
    blocks: Vec<u32>,
    storage: bool,
    image: Option<u32>,
    sampler: bool,
    compared: bool,
}

pub(super) struct Binder<'a> {
    interface: &'a Interface<'a>,
    pipeline: &'a Pipeline,
    plan: &'a mut Plan,
    /// The buffer that all addresses of a type point to.
    pointees: BTreeMap<u32, usize>,
}

impl<'a> Binder<'a> {
    pub(super) fn bind_all(interface: &'a Interface<'a>, pipeline: &'a Pipeline, plan: &'a mut Plan) -> Verdict {
        let mut binder = Self { interface, pipeline, plan, pointees: BTreeMap::new() };
        let compared = interface.depth_compared();
        let mut slots = BTreeMap::<_, Slot>::new();
        for variable in interface.variables() {
            let number = |decoration| interface.decoration(variable.id, decoration).unwrap_or(0);
            match variable.class {
                StorageClass::PushConstant => binder.push_constants(variable.ty)?,
                StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::UniformConstant => {
                    let slot = slots.entry((number(Decoration::DescriptorSet), number(Decoration::Binding)));
                    slot.or_default().add(interface, variable, &compared)?;
                }
                _ => {}
            }
        }
        // Integers cannot be filtered, and a lone sampler may meet any image.
        let is_integer = |image| !matches!(interface.number(interface.definition(image).1[0]), Some(Number::Float(_)));
        let any_integers = slots.values().filter_map(|slot| slot.image).any(is_integer);
        for (&(set, binding), slot) in &slots {
            if set >= PARTNER_SET {
                return Err(unsupported(format_args!("descriptor set {set}")));
            }
            let linear = !slot.image.map_or(any_integers, is_integer);
            let repeats = slot.image.is_some() || binding % 2 == 0;
            binder.bind(
                set,
                binding,
                slot,
                slot.sampler.then_some(Sampler { linear, compares: slot.compared, repeats }),
            )?;
        }
        Ok(())
    }

    fn push_constants(&mut self, ty: u32) -> Verdict {
        let resource = self.buffer("the push constants".to_owned(), &[ty], false)?;
        if self.plan.contents[resource].1.size > PUSH_CONSTANT_BYTES {
            return Err(unsupported(format_args!("more than {PUSH_CONSTANT_BYTES} bytes of push constants")));
        }
        self.plan.job.push_constants.get_or_insert(resource);
        Ok(())
    }

    fn bind(&mut self, set: u32, binding: u32, slot: &Slot, sampler: Option<Sampler>) -> Verdict {
        let layouts = self.pipeline.vk_set_layout_bindings(set, RUNTIME_DESCRIPTORS);
        let layout = layouts.iter().find(|layout| layout.binding == binding).context("reflection lacks a binding")?;
        let (descriptor_type, count) = (layout.descriptor_type.as_raw(), layout.descriptor_count);
        if !(1..=MOST_DESCRIPTORS).contains(&count) {
            return Err(unsupported(format_args!("{count} descriptors at one binding")));
        }
        let name = |element| match count {
            1 => format!("set {set} binding {binding}"),
            _ => format!("set {set} binding {binding}[{element}]"),
        };
        let names = (0..count.min(DISTINCT_ELEMENTS)).map(name);
        let resources = match (slot.image, slot.blocks.is_empty()) {
            (None, true) => Vec::new(),
            (Some(image), true) => {
                let (observed, shape, content) = describe_image(self.interface, image, slot)?;
                names.map(|name| self.plan.add(name, shape, content.clone(), observed)).collect()
            }
            (None, false) if !slot.sampler => {
                names.map(|name| self.buffer(name, &slot.blocks, slot.storage)).collect::<Verdict<_>>()?
            }
            _ => return Err(unsupported("a buffer and a handle at one binding")),
        };
        self.plan.job.bindings.push(Binding { set, binding, descriptor_type, count, resources, sampler });
        Ok(())
    }

    fn buffer(&mut self, name: String, types: &[u32], writable: bool) -> Verdict<usize> {
        let mut layout = Layout::default();
        types.iter().try_for_each(|&ty| layout.add(self.interface, ty))?;
        let content = Content { role: if writable { Role::Data } else { Role::Parameters }, ..layout.content };
        let resource = self.plan.add(name, Shape::Buffer { size: content.size }, content, writable);
        for (offset, pointee) in layout.pointers {
            let target = self.pointee(pointee)?;
            self.plan.job.resources[resource].links.push((offset, target));
        }
        Ok(resource)
    }

    fn pointee(&mut self, ty: u32) -> Verdict<usize> {
        if let Some(&resource) = self.pointees.get(&ty) {
            return Ok(resource);
        }
        // Noted first, since the type may point to itself.
        self.pointees.insert(ty, self.plan.contents.len());
        self.buffer(format!("addressed buffer {}", self.pointees.len()), &[ty], true)
    }
}

impl Slot {
    fn add(&mut self, interface: &Interface<'_>, variable: Variable, compared: &BTreeSet<u32>) -> Verdict {
        let mut ty = variable.ty;
        while let (Code::TypeArray | Code::TypeRuntimeArray, &[element, ..]) = interface.definition(ty) {
            ty = element;
        }
        self.compared |= compared.contains(&variable.id);
        match interface.definition(ty) {
            (Code::TypeStruct, _) => {
                self.blocks.push(ty);
                self.storage |= variable.class == StorageClass::StorageBuffer
                    || interface.module.decoration(ty, Decoration::BufferBlock).is_some();
            }
            (Code::TypeImage, _) => _ = self.image.get_or_insert(ty),
            (Code::TypeSampler, _) => self.sampler = true,
            (Code::TypeSampledImage, &[image]) => {
                self.image.get_or_insert(image);
                self.sampler = true;
            }
            (code, _) => return Err(unsupported(code)),
        }
        Ok(())
    }
}

/// Also tells whether a shader can write it. The sides of an image differ, so that swapped coordinates show.
fn describe_image(interface: &Interface<'_>, ty: u32, slot: &Slot) -> Verdict<(bool, Shape, Content)> {
    let &[sampled_type, dim, _, arrayed, multisampled, sampled, format, ..] = interface.definition(ty).1 else {
        return Err(unsupported("a malformed image type"));
    };
    let (dim, storage) = (Dim(dim), sampled == 2);
    let texel = interface.number(sampled_type).ok_or_else(|| unsupported("an image of no type"))?;
    let (format, number, role) = match formats::choose(ImageFormat(format), texel) {
        _ if slot.compared => (vk::Format::D32_SFLOAT, Number::Float(4), Role::Depth),
        (format, number) => (format, number, Role::Data),
    };
    let (format, content) = (format.as_raw(), Content { role, ..Content::uniform(number, PATTERN) });
    let (views, extent, faces) = match dim {
        Dim::Buffer => return Ok((storage, Shape::TexelBuffer { size: content.size, format }, content)),
        Dim::Dim1D => ([View::TYPE_1D, View::TYPE_1D_ARRAY], [16, 1, 1], 1),
        Dim::Dim2D => ([View::TYPE_2D, View::TYPE_2D_ARRAY], [16, 8, 1], 1),
        Dim::Dim3D => ([View::TYPE_3D; 2], [16, 8, 4], 1),
        Dim::Cube => ([View::CUBE, View::CUBE_ARRAY], [8, 8, 1], 6),
        Dim::SubpassData => ([View::TYPE_2D_ARRAY; 2], [TARGET_SIZE, TARGET_SIZE, 1], 1),
        _ => return Err(unsupported(format_args!("an image of dimension {dim}"))),
    };
    let usage = match (dim, storage) {
        (Dim::SubpassData, _) => Usage::INPUT_ATTACHMENT,
        (_, true) => Usage::STORAGE,
        _ => Usage::SAMPLED,
    };
    let image = Image {
        view_type: views[arrayed as usize].as_raw(),
        format,
        usage: usage.as_raw(),
        extent,
        layers: faces * if arrayed == 1 { 3 } else { 1 },
        levels: if storage || multisampled == 1 { 1 } else { 3 },
        samples: if multisampled == 1 { 4 } else { 1 },
    };
    Ok((usage == Usage::STORAGE, Shape::Image(image), content))
}
