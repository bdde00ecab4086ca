//! Sizes, alignments, offsets and strides under one set of Vulkan's layout rules.
//!
//! Sizes wrap at 32 bits, as they do in `spirv-val`.

use std::fmt;

use smallvec::SmallVec;
use spirula_grammar::{Code, Decoration as D};

use super::Root;
use crate::DescriptorLayout;
use crate::fault::Check;
use crate::module::{Decorated, Module, Type};
use crate::report::Report;

const MISSING: &str = "layout.missing";
/// The offset or stride that `spirv-val` takes for an unknown one.
const UNKNOWN: u32 = u32::MAX;

/// Which of Vulkan's alignments applies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rules {
    Scalar,
    Base,
    Extended,
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Scalar => "the scalar layout",
            Self::Base => "the storage buffer layout (std430)",
            Self::Extended => "the uniform buffer layout (std140)",
        })
    }
}

#[derive(Clone, Copy)]
struct Shape {
    /// Never 0.
    alignment: u32,
    /// 0 if it is not known.
    size: u32,
    /// Bit `n` is set if a vector inside crosses a 16-byte boundary when this starts at `n` modulo 16.
    straddles: u16,
    /// Whether it is a matrix or an array of them, whose shape depends on the member that holds it.
    is_matrix: bool,
}

impl Shape {
    const UNKNOWN: Self = Self::new(1, 0);

    const fn new(alignment: u32, size: u32) -> Self {
        Self { alignment: if alignment == 0 { 1 } else { alignment }, size, straddles: 0, is_matrix: false }
    }
}

#[derive(Clone, Copy)]
struct Member<'a> {
    ty: Type<'a>,
    index: u32,
    offset: u32,
    shape: Shape,
}

pub(super) struct Layouts<'a> {
    module: &'a Module<'a>,
    rules: Rules,
    /// Whether a vector in a struct is aligned as its components are.
    is_relaxed: bool,
    /// By row.
    shapes: Vec<Shape>,
}

impl<'a> Layouts<'a> {
    pub(super) fn new(module: &'a Module<'a>, rules: Rules) -> Self {
        let is_relaxed = rules != Rules::Scalar && (module.options.relax_block_layout || module.is_vulkan_at_least(1));
        Self { module, rules, is_relaxed, shapes: vec![Shape::UNKNOWN; module.type_rows()] }
    }

    pub(super) fn check<'r>(mut self, roots: impl Iterator<Item = &'r Root<'r>> + Clone, report: &mut Report) {
        // For each row, the offset of an instruction that needs the type laid out.
        let mut users = vec![0; self.module.type_rows()];
        roots.clone().for_each(|root| users[root.ty.row()] = root.user.offset());
        for ty in self.module.types().rev().filter(|ty| ty.is_struct() || ty.is_array()) {
            if let user @ 1.. = users[ty.row()] {
                self.for_each_placed_part(ty, |part| users[part.row()] = user);
            }
        }
        for (ty, &user) in self.module.types().zip(&users[1..]).filter(|&(_, &user)| user != 0) {
            match self.measure(ty) {
                Ok(shape) => self.shapes[ty.row()] = shape,
                Err(fault) => report.add(fault.see(self.module.at(user))),
            }
        }
        if let Some(root) = roots.into_iter().find(|root| self.shapes[root.ty.row()].straddles & 1 != 0) {
            report.note(self.find_straddle(root.ty).map_err(|fault| fault.see(root.user)));
        }
    }

    /// Leaves out, as `spirv-val` does, the parts whose place is left to specialization.
    fn for_each_placed_part(&self, ty: Type<'a>, mut visit: impl FnMut(Type<'a>)) {
        if ty.is_array() && self.stride(ty).is_none_or(|stride| self.value(stride).is_some()) {
            visit(ty.element());
        }
        for (index, member) in (0..).zip(ty.members()) {
            let offset = self.module.member_decoration(ty.id(), index, D::OffsetIdEXT);
            if offset.is_none_or(|offset| self.value(offset).is_some()) {
                visit(member);
            }
        }
    }

    /// Only a pointer can be declared after what holds it.
    fn part(&self, ty: Type<'_>) -> Shape {
        if ty.is_pointer() { Shape::new(8, 8) } else { self.shapes[ty.row()] }
    }

    fn measure(&self, ty: Type<'a>) -> Check<Shape> {
        let options = self.module.options;
        let descriptor = |layout: Option<DescriptorLayout>| match (self.handle_bytes(ty), layout) {
            (Some(bytes), _) => Shape::new(bytes, bytes),
            (None, Some(layout)) => Shape::new(layout.alignment, layout.size),
            (None, None) => Shape::UNKNOWN,
        };
        Ok(match ty.code() {
            Code::TypeInt | Code::TypeFloat | Code::TypeVector | Code::TypeVectorIdEXT => self.vector(ty, ty.count()),
            Code::TypeMatrix => Shape { is_matrix: true, ..Shape::UNKNOWN },
            Code::TypeArray | Code::TypeRuntimeArray => self.array(ty, self.part(ty.element()))?,
            Code::TypeStruct => self.structure(ty)?,
            Code::TypeSampler => descriptor(options.sampler_descriptor_layout),
            Code::TypeImage | Code::TypeSampledImage => descriptor(options.image_descriptor_layout),
            Code::TypeBufferEXT | Code::TypeAccelerationStructureKHR => descriptor(options.buffer_descriptor_layout),
            Code::TypeTensorARM => descriptor(options.tensor_descriptor_layout),
            _ => Shape::UNKNOWN,
        })
    }

    /// The size of an image or sampler that is a plain handle.
    fn handle_bytes(&self, ty: Type<'_>) -> Option<u32> {
        let is_handle = matches!(ty.code(), Code::TypeSampler | Code::TypeImage | Code::TypeSampledImage)
            && self.module.has_opcode(Code::SamplerImageAddressingModeNV);
        is_handle.then(|| self.module.derived::<HandleBits>().0 / 8)
    }

    /// The shape of `count` of the scalars that `ty` is made of.
    fn vector(&self, ty: Type<'_>, count: u32) -> Shape {
        let bytes = ty.width() / 8;
        let aligned = if self.rules == Rules::Scalar { 1 } else { count.min(4).next_power_of_two() };
        Shape::new(bytes * aligned, bytes.wrapping_mul(count))
    }

    fn aggregate_alignment(&self, alignment: u32) -> u32 {
        if self.rules == Rules::Extended { round_up(alignment, 16).max(16) } else { alignment }
    }

    /// The value of a decoration that gives a literal or an id; `None` if it is left to specialization.
    fn value(&self, decorated: &Decorated) -> Option<u32> {
        if matches!(decorated.decoration, D::Offset | D::ArrayStride) {
            return Some(decorated.value);
        }
        let id = self.module.def(decorated.value);
        match id.code() {
            Code::ConstantSizeOfEXT => {
                let descriptor = Some(id.type_arg(0)).filter(|ty| !ty.is_struct() && !ty.is_array())?;
                self.measure(descriptor).ok().map(|shape| shape.size).filter(|&size| size != 0)
            }
            _ => id.int_value().map(|value| value as u32),
        }
    }

    fn stride(&self, array: Type<'_>) -> Option<&'a Decorated> {
        [D::ArrayStride, D::ArrayStrideIdEXT].iter().find_map(|&it| self.module.decoration(array.id(), it))
    }

    fn array(&self, ty: Type<'a>, element: Shape) -> Check<Shape> {
        let Some(decorated) = self.stride(ty) else {
            fail!(ty, MISSING, "{ty} is laid out explicitly, so it needs an ArrayStride")
        };
        let (alignment, rules, rule) = (self.aggregate_alignment(element.alignment), self.rules, "layout.array-stride");
        let mut shape = Shape { alignment, size: 0, ..element };
        let Some(stride) = self.value(decorated).filter(|&stride| stride != UNKNOWN) else { return Ok(shape) };
        ensure!(stride != 0, decorated, rule, "the stride of {ty} must not be 0");
        ensure!(
            stride % alignment == 0,
            decorated,
            rule,
            "the stride of {ty} is {stride}, but {rules} needs a multiple of {alignment}"
        );
        let size = element.size;
        ensure!(stride >= size, decorated, rule, "the stride of {ty} is {stride}, but each element takes {size} bytes");
        if let Some(length @ 1..) = ty.array_length().map(|length| length as u32) {
            shape.size = (length - 1).wrapping_mul(stride).wrapping_add(size);
            // Offsets modulo 16 repeat after 16 elements.
            for index in 1..length.min(if element.straddles == 0 { 1 } else { 16 }) {
                shape.straddles |= element.straddles.rotate_right(index.wrapping_mul(stride) % 16);
            }
        }
        Ok(shape)
    }

    /// The shape of a member that is a matrix or an array of them.
    fn matrices(&self, owner: Type<'a>, index: u32) -> Check<Shape> {
        let find = |decoration| self.module.member_decoration(owner.id(), index, decoration);
        let nest = std::iter::successors(Some(owner.member(index)), |ty| ty.is_array().then(|| ty.element()));
        let mut arrays: SmallVec<[_; 4]> = nest.collect();
        self.module.spend(arrays.len())?;
        let matrix = arrays.pop().unwrap_or(owner);
        let is_row_major = find(D::RowMajor).is_some();
        let has_order = is_row_major || find(D::ColMajor).is_some();
        ensure!(
            has_order,
            owner,
            MISSING,
            "member {index} of {owner} holds a matrix, so it needs RowMajor or ColMajor"
        );
        let Some(decorated) = find(D::MatrixStride).filter(|it| it.value != 0) else {
            fail!(owner, MISSING, "member {index} of {owner} holds a matrix, so it needs a MatrixStride above 0")
        };
        let (columns, rows, stride) = (matrix.count(), matrix.element().count(), decorated.value);
        let (line, name) = if is_row_major { (columns, "row") } else { (rows, "column") };
        let line = self.vector(matrix, line);
        let (alignment, rules, rule) = (self.aggregate_alignment(line.alignment), self.rules, "layout.matrix-stride");
        ensure!(
            stride % alignment == 0,
            decorated,
            rule,
            "the matrix stride of member {index} of {owner} is {stride}, but {rules} needs a multiple of {alignment}"
        );
        ensure!(
            stride >= line.size,
            decorated,
            rule,
            "the matrix stride of member {index} of {owner} is {stride}, but each {name} takes {} bytes",
            line.size
        );
        let size = match is_row_major {
            true => rows.wrapping_sub(1).wrapping_mul(stride).wrapping_add(line.size),
            false => columns.wrapping_mul(stride),
        };
        arrays.iter().rev().try_fold(Shape::new(alignment, size), |element, &array| self.array(array, element))
    }

    /// The members whose offsets are known, in the order of those, and the alignment that all members need.
    fn members(&self, ty: Type<'a>) -> Check<(Vec<Member<'a>>, u32)> {
        let mut offsets = self.module.decorations(ty.id()).iter();
        let (mut members, mut alignment) = (Vec::with_capacity(ty.count() as usize), 1);
        for (index, member) in (0..).zip(ty.members()) {
            let is_offset = |it: &&Decorated| matches!(it.decoration, D::Offset | D::OffsetIdEXT);
            let decorated = offsets.find(|it| it.member >= Some(index) && is_offset(it));
            let Some(decorated) = decorated.filter(|it| it.member == Some(index)) else {
                fail!(ty, MISSING, "{ty} is laid out explicitly, so its member {index} needs an Offset")
            };
            let mut shape = self.part(member);
            if shape.is_matrix {
                shape = self.matrices(ty, index)?;
            }
            if self.is_relaxed && member.is_vector() {
                let straddles = if shape.size > 16 { !1 } else { (!0u32 << (17 - shape.size)) as u16 };
                shape = Shape { alignment: self.vector(member, 1).alignment, straddles, ..shape };
            }
            alignment = alignment.max(shape.alignment);
            members.extend(self.value(decorated).map(|offset| Member { ty: member, index, offset, shape }));
        }
        members.sort_by_key(|member| member.offset);
        Ok((members, alignment))
    }

    fn structure(&self, ty: Type<'a>) -> Check<Shape> {
        let (members, alignment) = self.members(ty)?;
        if ty.count() == 0 {
            return Ok(Shape::UNKNOWN);
        }
        let (mut whole, rules) = (Shape::new(self.aggregate_alignment(alignment), 0), self.rules);
        if let Some(array) = members.iter().rev().skip(1).find(|it| it.ty.code() == Code::TypeRuntimeArray) {
            let rule = ("layout.runtime-array", "StandaloneSpirv-OpTypeRuntimeArray-04680");
            fail!(ty, rule, "member {} of {ty} is a runtime array, so it must have the highest offset", array.index);
        }
        let (mut end, mut previous) = (0, 0);
        for &Member { ty: member, index, offset, shape } in members.iter().filter(|it| it.offset != UNKNOWN) {
            let alignment = shape.alignment;
            ensure!(
                offset % alignment == 0,
                ty,
                "layout.alignment",
                "member {index} of {ty} is at offset {offset}, but {rules} needs a multiple of {alignment}"
            );
            ensure!(
                offset >= end,
                ty,
                "layout.overlap",
                "member {index} of {ty} is at offset {offset}, but in {rules} member {previous} reaches up to {end}"
            );
            whole.size = offset.wrapping_add(shape.size);
            whole.straddles |= shape.straddles.rotate_right(offset % 16);
            let is_padded = rules != Rules::Scalar && (member.is_struct() || member.is_array());
            (end, previous) = (if is_padded { round_up(whole.size, alignment) } else { whole.size }, index);
        }
        Ok(whole)
    }

    /// Descends to the vector that makes a type straddle when it starts at offset 0.
    #[cold]
    fn find_straddle(&self, mut ty: Type<'a>) -> Check {
        let straddles = |shape: Shape, start: u32| shape.straddles >> (start % 16) & 1 != 0;
        let mut start = 0u32;
        while ty.exists() {
            if ty.is_array() {
                let stride = self.stride(ty).and_then(|it| self.value(it)).unwrap_or(0);
                ty = ty.element();
                let mut starts = (0..16).map(|index| start.wrapping_add(stride.wrapping_mul(index)));
                start = starts.find(|&start| straddles(self.shapes[ty.row()], start)).unwrap_or(start);
                continue;
            }
            let (members, _) = self.members(ty)?;
            let Some(member) = members.iter().find(|it| straddles(it.shape, start.wrapping_add(it.offset))) else {
                break;
            };
            start = start.wrapping_add(member.offset);
            ensure!(
                !member.ty.is_vector(),
                ty,
                "layout.straddle",
                "member {} of {ty} lies at offset {start}, where its {} bytes cross a 16-byte boundary that only the \
                 scalar layout lets a vector cross",
                member.index,
                member.shape.size
            );
            ty = member.ty;
        }
        Ok(())
    }
}

/// The operand of `OpSamplerImageAddressingModeNV`.
struct HandleBits(u32);

impl crate::module::Derived for HandleBits {
    fn derive(module: &Module<'_>) -> Self {
        Self(module.declarations().find(|it| it.code() == Code::SamplerImageAddressingModeNV).map_or(0, |it| it.arg(0)))
    }
}

fn round_up(value: u32, multiple: u32) -> u32 {
    value.div_ceil(multiple).wrapping_mul(multiple)
}
