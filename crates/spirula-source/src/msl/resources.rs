//! Buffers, textures and samplers: their types, and how they get from the entry function's arguments to their names.

use spirula_grammar::{Decoration, Dim, ExecutionMode as M, StorageClass as S};
use spirula_ir::{ErrorKind, Global, TypeKind};
use spirula_passes::legalize::is_storage_buffer;

use super::images::Texture;
use super::layout::{Spot, is_laid_out, is_writable};
use super::legalize::Use;
use super::needs::{Extra, Need};
use super::slots::{self, Bound};
use super::{MetalTable, MetalVersion, Printer, helpers};
use crate::bindings::{self, Descriptor, Resource, ResourceKind, Slot};
use crate::print::prelude::*;

fn global_of(need: Need) -> Option<Global> {
    match need {
        Need::Global(global) | Need::Sampler(global) => Some(global),
        Need::Extra(_) => None,
    }
}

impl Printer<'_> {
    pub(super) fn is_resource(&self, global: Global) -> bool {
        let class = self.module.global_class(global);
        is_laid_out(class) || class == S::UniformConstant
    }

    /// Whether other threadgroups are meant to see its changes.
    fn is_coherent(&self, global: Global) -> bool {
        let (module, element) = (self.module, self.module.innermost_element(self.module.contents(global)));
        let is_marked =
            |list| [Decoration::Coherent, Decoration::Volatile].iter().any(|&it| module.has_decoration(list, it));
        (is_storage_buffer(module, global) || module.as_image(element).is_some_and(|it| it.storage))
            && (self.state.survey.has_coherent_access
                || is_marked(module.globals[global].decorations)
                || module.members(element).iter().any(|it| is_marked(it.decorations)))
    }

    pub(super) fn has_coherent_resources(&mut self) -> bool {
        let find = || self.can_be_coherent() && self.module.globals.keys().any(|it| self.is_coherent(it));
        *self.state.has_coherent_resources.insert(self.state.has_coherent_resources.unwrap_or_else(find))
    }

    fn can_be_coherent(&self) -> bool {
        self.options.version.is_none_or(|it| it >= MetalVersion(32))
    }

    fn coherence(&mut self, global: Global, text: &str) {
        if !self.is_coherent(global) {
            return;
        }
        if !self.can_be_coherent() {
            return self
                .warn("before Metal 3.2, coherent and volatile resources are only coherent within a threadgroup");
        }
        self.require(32, "coherent resources");
        self.put(text);
    }

    /// The index, among the sizes that the application supplies, of a buffer's or of its first element's.
    pub(super) fn size_index(&mut self, global: Global) -> u32 {
        if let Some(&index) = self.state.size_indices.get(&global) {
            return index;
        }
        let (module, [next, open]) = (self.module, &mut self.state.next_sizes);
        let index = match bindings::count(module, global) {
            Some(count) => next.and_then(|it| std::mem::replace(next, it.checked_add(count))),
            // It comes after all that could be asked for.
            None => open.take().and_then(|start| {
                let buffers = module.globals.keys().filter(|&it| is_storage_buffer(module, it));
                buffers.filter_map(|it| bindings::count(module, it)).try_fold(start, u32::checked_add)
            }),
        };
        if index.is_none() {
            self.refuse("the lengths of buffers in two arrays of no fixed length");
        }
        *self.state.size_indices.entry(global).or_insert(index.unwrap_or(0))
    }

    /// The type of one of them. That of a buffer ends in `mark`.
    fn resource_type(&mut self, need: Need, mark: &str) {
        let Need::Global(global) = need else {
            return self.put(if let Need::Extra(extra) = need { extra.spelling()[0] } else { "sampler" });
        };
        let element = self.module.innermost_element(self.module.contents(global));
        match self.module.kind(element) {
            TypeKind::Struct(_) if is_laid_out(self.module.global_class(global)) => {
                self.put(match is_storage_buffer(self.module, global) {
                    true if is_writable(self.module, global) => "device ",
                    true => "const device ",
                    false => "constant ",
                });
                self.coherence(global, "coherent(device) ");
                self.stored_name(Spot::anywhere(element));
                self.put(mark);
            }
            TypeKind::Sampler => self.put("sampler"),
            TypeKind::AccelerationStructure => {
                self.require(24, "ray queries");
                self.put("raytracing::instance_acceleration_structure");
            }
            _ if let Some(texture) = self.texture_of(global) => self.texture_type(global, texture),
            _ if self.module.pointee(self.module.globals[global].ty).is_none() => self.refuse("untyped pointers"),
            _ => self.refuse_type(element),
        }
    }

    fn texture_type(&mut self, global: Global, Texture { image, uses, is_depth }: Texture) {
        let texel = self.shape(image.texel);
        let (is_read, is_written) = (uses.contains(Use::READ), uses.contains(Use::WRITTEN));
        let kind = match (image.dim, image.multisampled, image.arrayed) {
            _ if !matches!(texel.bits, 16 | 32) || is_depth && (texel.bits != 32 || texel.sign().is_some()) => None,
            (Dim::SubpassData, false, _) => return self.shape_name(texel.times(4)),
            (Dim::Dim2D, true, _) if !is_written => Some("2d_ms"),
            (_, true, _) => None,
            (Dim::Dim2D, ..) => Some("2d"),
            (Dim::Cube, ..) => Some("cube"),
            _ if is_depth => None,
            (Dim::Dim1D, ..) => Some("1d"),
            (Dim::Dim3D, _, false) => Some("3d"),
            (Dim::Buffer, _, false) => Some("_buffer"),
            _ => None,
        };
        let Some(kind) = kind else {
            let name = self.module.type_name(self.module.contents(global));
            return self.refuse(format_args!("this use of {name}"));
        };
        self.put_all([if is_depth { "depth" } else { "texture" }, kind, if image.arrayed { "_array<" } else { "<" }]);
        self.shape_name(texel);
        if image.storage {
            self.put(match (is_read, is_written) {
                (true, true) => ", access::read_write",
                (false, true) => ", access::write",
                (_, false) => ", access::read",
            });
            if is_read && is_written {
                self.coherence(global, ", memory_coherence_device");
            }
        }
        self.put(">");
    }

    /// What a function is passed.
    pub(super) fn passed_resource(&mut self, need: Need) {
        let Some(global) = global_of(need) else { return self.resource_type(need, "") };
        let contents = self.module.contents(global);
        self.state.out.offset = self.module.globals[global].offset;
        match self.module.kind(contents) {
            TypeKind::Array { element, .. } if self.module.innermost_element(contents) != element => {
                self.refuse("an array of arrays of resources")
            }
            TypeKind::Array { length: None, .. } => {
                self.require(30, "an array of resources of no fixed length");
                self.put("constant ");
                self.helper(helpers::DESCRIPTOR);
                self.put("<");
                self.resource_type(need, "*");
                self.put(">*");
            }
            TypeKind::Array { .. } => {
                self.put(if self.state.has_argument_buffers { "constant " } else { "const thread " });
                self.array_name(contents, |this| this.resource_type(need, "*"));
                self.put("&");
            }
            _ => self.resource_type(need, "&"),
        }
    }

    /// `None` for what takes no slot.
    fn unassigned(&self, need: Need) -> Option<Bound> {
        let kind = MetalTable::Buffer;
        let single = Bound {
            need,
            descriptor: None,
            kind,
            count: Some(1),
            is_array: false,
            view_of: None,
            group: None,
            index: 0,
        };
        let Some(global) = global_of(need) else { return (need == Need::Extra(Extra::Sizes)).then_some(single) };
        if !self.is_resource(global) {
            return None;
        }
        let (module, contents) = (self.module, self.module.contents(global));
        let element = module.innermost_element(contents);
        let kind = match module.as_image(element) {
            _ if need == Need::Sampler(global) || module.kind(element) == TypeKind::Sampler => MetalTable::Sampler,
            Some(image) if image.dim == Dim::SubpassData => return None,
            Some(_) => MetalTable::Texture,
            None => kind,
        };
        Some(Bound {
            descriptor: Descriptor::of(module, global),
            kind,
            count: bindings::count(module, global),
            is_array: element != contents,
            view_of: is_laid_out(module.global_class(global)).then(|| is_storage_buffer(module, global)),
            ..single
        })
    }

    /// Uses argument buffers if it is asked to, or if it has to.
    pub(super) fn assign_slots(&mut self) -> Vec<Bound> {
        let mut all: Vec<_> =
            self.state.needs.of(self.entry.function).iter().filter_map(|&it| self.unassigned(it)).collect();
        if all.is_empty() && !self.options.argument_buffers {
            return all;
        }
        let (chosen, mut grouped) = (&self.options.slots, self.options.argument_buffers);
        let mut result = slots::assign(&mut all, chosen, grouped);
        if !grouped && chosen.is_empty() && result.as_ref().is_err_and(|it| it.kind() == ErrorKind::Unsupported) {
            self.warn("the shader has more resources than Metal has slots, so each set is an argument buffer");
            grouped = true;
            result = slots::assign(&mut all, chosen, grouped);
        }
        self.state.has_argument_buffers = grouped;
        if let Err(error) = result {
            self.fail(error);
            return Vec::new();
        }
        all.iter().for_each(|bound| self.record(bound));
        all
    }

    fn record(&mut self, bound: &Bound) {
        let name = self.spelled(|this| this.need_name(bound.need));
        let mut resource = match bound.need {
            Need::Extra(_) => Resource::new(name, ResourceKind::BufferSizes),
            Need::Sampler(global) => Resource::of(self.module, global, ResourceKind::Sampler, name),
            Need::Global(global) => {
                let kind = ResourceKind::of(self.module, global).filter(|&it| it != ResourceKind::CombinedTexture);
                let mut resource = Resource::of(self.module, global, kind.unwrap_or(ResourceKind::Texture), name);
                resource.size_index = self.state.size_indices.get(&global).copied();
                resource
            }
        };
        let slot = resource.slot.insert(Slot::new(bound.group, bound.index));
        slot.class = bound.table().name().chars().next();
        self.state.bindings.resources.push(resource);
    }

    /// ` [[table(index)]]`
    fn slot_attribute(&mut self, bound: &Bound, index: u32, views: &[Bound]) {
        self.put_all([" [[", if bound.group.is_some() { "id" } else { bound.table().name() }, "("]);
        self.number(index);
        let interlocks = M::PixelInterlockOrderedEXT..=M::SampleInterlockUnorderedEXT;
        let is_changed =
            |global| self.state.survey.of(global).contains(Use::WRITTEN) || is_writable(self.module, global);
        let is_ordered = self.module.functions[self.entry.function].modes.iter().any(|it| interlocks.contains(&it.0))
            && views.iter().filter_map(|it| global_of(it.need)).any(is_changed);
        if is_ordered && bound.count.is_none() {
            self.refuse("an interlock on an array of resources of no fixed length");
        }
        self.put(if is_ordered { "), raster_order_group(0)]]" } else { ")]]" });
    }

    /// Whether they come as bytes or one by one, and only then get their names.
    fn is_indirect(views: &[Bound]) -> bool {
        views.len() > 1 || views[0].is_array && views[0].kind == MetalTable::Buffer && views[0].count.is_some()
    }

    /// The type as which a buffer with several views arrives, and that of any other resource.
    fn arriving_type(&mut self, views: &[Bound]) {
        match views[0].view_of.filter(|_| views.len() > 1) {
            Some(true) if views[0].count.is_some() => self.put("device uchar*"),
            Some(_) => self.put("constant uchar*"),
            None => self.resource_type(views[0].need, "*"),
        }
    }

    pub(super) fn declare_argument_buffers(&mut self, all: &[Bound]) {
        if !self.state.has_argument_buffers {
            return;
        }
        let mut grouped: Vec<_> = all.chunk_by(Bound::is_same_buffer).filter(|it| it[0].group.is_some()).collect();
        // Their ids have to rise.
        grouped.sort_by_key(|it| (it[0].group, it[0].index));
        for members in grouped.chunk_by(|a, b| a[0].group == b[0].group) {
            self.open(format_args!("struct spirula_Set{}", members[0][0].group.unwrap_or(0)));
            for views in members {
                self.state.out.indent();
                match global_of(views[0].need).filter(|_| views[0].is_array) {
                    Some(global) => self.array_name(self.module.contents(global), |this| this.arriving_type(views)),
                    None => self.arriving_type(views),
                }
                self.put(" ");
                self.need_name(views[0].need);
                self.slot_attribute(&views[0], views[0].index, views);
                self.put(";\n");
            }
            self.close(";\n\n");
        }
    }

    /// The entry function's parameters for them.
    pub(super) fn resource_parameters(&mut self, all: &[Bound]) {
        let mut latest_group = None;
        for views in all.chunk_by(Bound::is_same_buffer) {
            let first = &views[0];
            if let Some(set) = first.group {
                if latest_group.replace(set) != Some(set) {
                    self.next_parameter();
                    self.put(&format!("constant spirula_Set{set}& spirula_set{set} [[buffer({set})]]"));
                }
            } else if Self::is_indirect(views) {
                for index in first.index..first.index + first.count.unwrap_or(1) {
                    self.next_parameter();
                    self.arriving_type(views);
                    self.put(" spirula_buffer");
                    self.number(index);
                    self.slot_attribute(first, index, views);
                }
            } else {
                self.next_parameter();
                match global_of(first.need).filter(|_| first.is_array && first.count.is_some()) {
                    Some(global) => self.array_name(self.module.contents(global), |this| this.arriving_type(views)),
                    None => self.passed_resource(first.need),
                }
                self.put(" ");
                self.need_name(first.need);
                self.slot_attribute(first, first.index, views);
            }
        }
    }

    /// The entry function's variables for those that are not its parameters.
    pub(super) fn name_resources(&mut self, all: &[Bound]) {
        for views in all.chunk_by(Bound::is_same_buffer).filter(|it| it[0].group.is_some() || Self::is_indirect(it)) {
            for bound in views {
                self.state.out.indent();
                match global_of(bound.need).filter(|_| bound.is_array && bound.count.is_some() && bound.group.is_none())
                {
                    Some(global) => self.gather_buffers(bound, global),
                    None => self.name_resource(bound, views),
                }
                self.put(";\n");
            }
        }
    }

    fn gather_buffers(&mut self, bound: &Bound, global: Global) {
        self.array_name(self.module.contents(global), |this| this.resource_type(bound.need, "*"));
        self.put(" ");
        self.need_name(bound.need);
        self.put(" = {");
        self.commas(bound.index..bound.index + bound.count.unwrap_or(1), |this, index| {
            this.group(true, |this| this.resource_type(bound.need, "*"));
            this.put("spirula_buffer");
            this.number(index);
        });
        self.put("}");
    }

    fn name_resource(&mut self, bound: &Bound, views: &[Bound]) {
        let is_buffer = bound.view_of.is_some() && !bound.is_array;
        self.parameter_for(bound.need);
        self.put(if is_buffer { " = *" } else { " = " });
        if views.len() > 1 {
            self.group(true, |this| {
                if is_buffer { this.resource_type(bound.need, "*") } else { this.passed_resource(bound.need) }
            });
        }
        self.put(if bound.group.is_some() { "spirula_set" } else { "spirula_buffer" });
        self.number(bound.group.unwrap_or(bound.index));
        if bound.group.is_some() {
            self.put(".");
            self.need_name(views[0].need);
        }
    }

    /// The parameter for an input attachment that is read by framebuffer fetch.
    pub(super) fn fetched_color(&mut self, global: Global) {
        let name = self.state.symbols.global_name(global);
        let mut resource = Resource::of(self.module, global, ResourceKind::InputAttachment, name);
        self.next_parameter();
        self.parameter_for(Need::Global(global));
        match resource.input_attachment {
            Some(index @ ..8) if self.module.as_image(self.module.contents(global)).is_some() => {
                self.put(&format!(" [[color({index})]]"))
            }
            _ => self.refuse("framebuffer fetch from an array of input attachments, or from one past the eighth"),
        }
        resource.slot = None;
        self.state.bindings.resources.push(resource);
    }
}
