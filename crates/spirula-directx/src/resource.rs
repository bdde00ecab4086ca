//! A handle type with what LLVM keeps outside it.

use std::fmt::Write;

use crate::{Class, Contents, ElementType, FeedbackType, Handle, Kind, SamplerType};

/// The range that a float texel is stored in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Normalization {
    /// From -1 to 1.
    Snorm,
    /// From 0 to 1.
    Unorm,
}

/// All that a declaration says of a resource, but for its name and place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Resource {
    /// The type of its handle.
    pub handle: Handle,
    /// For float texels, the range that they are stored in.
    pub normalization: Option<Normalization>,
    /// For a UAV, whether other thread groups see its writes.
    pub is_coherent: bool,
    /// For a structured UAV, whether it has a counter.
    pub has_counter: bool,
}

impl Resource {
    /// One with nothing but its type.
    pub fn new(handle: Handle) -> Self {
        Self { handle, normalization: None, is_coherent: false, has_counter: false }
    }

    /// The type and number of a texel's components.
    pub fn element(&self) -> Option<(ElementType, u32)> {
        use ElementType as E;
        let (scalar, count) =
            self.handle.resource_type().filter(|_| self.handle.dimension().is_typed())?.components()?;
        let integer = |types: [E; 2]| types[usize::from(self.handle.is_signed())];
        let float = |types: [E; 3]| types[self.normalization.map_or(0, |it| it as usize + 1)];
        let ty = match scalar {
            Contents::Int(1) => E::I1,
            Contents::Int(16) => integer([E::U16, E::I16]),
            Contents::Int(32) => integer([E::U32, E::I32]),
            Contents::Int(_) => integer([E::U64, E::I64]),
            Contents::Float(16) => float([E::F16, E::SNormF16, E::UNormF16]),
            Contents::Float(32) => float([E::F32, E::SNormF32, E::UNormF32]),
            _ => float([E::F64, E::SNormF64, E::UNormF64]),
        };
        Some((ty, count))
    }

    /// As [`element`](Self::element), as DXIL records it: 64 bits lie in two unsigned components, and a Boolean in one.
    pub(crate) fn stored_element(&self) -> Option<(ElementType, u32)> {
        use ElementType as E;
        self.element().map(|(ty, count)| match ty {
            E::I1 | E::I64 | E::U64 | E::F64 | E::SNormF64 | E::UNormF64 => (E::U32, count),
            _ => (ty, count),
        })
    }

    /// The size and alignment of its contents.
    pub(crate) fn extent(&self) -> (u32, u32) {
        self.handle.resource_type().and_then(Contents::extent).unwrap_or((0, 1))
    }

    pub(crate) fn uav_flags(&self) -> [bool; 3] {
        let is_uav = self.handle.class() == Class::Uav;
        let may_count = is_uav && self.handle.dimension() == Kind::StructuredBuffer;
        [is_uav && self.is_coherent, may_count && self.has_counter, self.handle.is_rov()]
    }

    /// The two words that `dx.op.annotateHandle` takes.
    pub fn properties(&self) -> [u32; 2] {
        let (handle, (size, align)) = (&self.handle, self.extent());
        let (kind, [is_coherent, has_counter, is_rov]) = (handle.dimension(), self.uav_flags());
        let compares = handle.sampler_type() == Some(SamplerType::Comparison);
        let flags = [handle.is_writeable(), is_rov, is_coherent, has_counter || compares];
        let flags = (12..).zip(flags).fold(0, |word, (bit, flag)| word | u32::from(flag) << bit);
        let align = if kind == Kind::StructuredBuffer { align.ilog2() } else { 0 };
        let second = match self.stored_element() {
            Some((ty, count)) => ty as u32 | count << 8 | handle.sample_count().unwrap_or(0) << 16,
            None if matches!(kind, Kind::StructuredBuffer | Kind::CBuffer) => size,
            None => handle.feedback_type().map_or(0, |it| it as u32),
        };
        [kind as u32 | align << 8 | flags, second]
    }

    /// Its type in HLSL. `element` is what to call the contents of a constant buffer or a structured buffer.
    pub fn hlsl(&self, element: &str) -> String {
        let (handle, kind) = (&self.handle, self.handle.dimension());
        let mut text = String::with_capacity(48);
        text += if self.uav_flags()[0] { "globallycoherent " } else { "" };
        text += match handle.feedback_type() {
            None if handle.is_rov() => "RasterizerOrdered",
            None if handle.is_writeable() => "RW",
            _ => "",
        };
        let compares = handle.sampler_type() == Some(SamplerType::Comparison);
        text += if compares { "SamplerComparisonState" } else { kind.hlsl() };
        if matches!(kind, Kind::StructuredBuffer | Kind::CBuffer) {
            text.extend(["<", element, ">"]);
        }
        text += match handle.feedback_type() {
            Some(FeedbackType::MinMip) => "<SAMPLER_FEEDBACK_MIN_MIP>",
            Some(FeedbackType::MipRegionUsed) => "<SAMPLER_FEEDBACK_MIP_REGION_USED>",
            None => "",
        };
        if let Some((ty, count)) = self.element() {
            text.extend(["<", ELEMENT_NAMES[ty as usize - 1], ["", "2", "3", "4"][count as usize - 1]]);
            handle.sample_count().filter(|&it| it > 0).into_iter().for_each(|samples| _ = write!(text, ", {samples}"));
            text += ">";
        }
        text
    }
}

/// By [`ElementType`], from 1.
#[rustfmt::skip]
const ELEMENT_NAMES: [&str; 16] = [
    "bool", "int16_t", "uint16_t", "int", "uint", "int64_t", "uint64_t", "float16_t", "float", "double",
    "snorm float16_t", "unorm float16_t", "snorm float", "unorm float", "snorm double", "unorm double",
];
