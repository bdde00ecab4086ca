//! The elements of a stage's signatures, in the registers that DXC gives those of our HLSL.

use std::borrow::Cow;

use spirula_directx::ElementType;
use spirula_directx::shader::signature::{Interpolation, MAX_ROWS};

use crate::Stage;

/// What Direct3D makes of an element, with DXIL's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    Arbitrary = 0,
    VertexId = 1,
    InstanceId = 2,
    Position = 3,
    Layer = 4,
    Viewport = 5,
    ClipDistance = 6,
    CullDistance = 7,
    PrimitiveId = 10,
    SampleIndex = 12,
    IsFrontFace = 13,
    Coverage = 14,
    Target = 16,
    Depth = 17,
    StencilRef = 20,
    Barycentrics = 28,
    ShadingRate = 29,
}

impl Meaning {
    /// Its number in the container's signatures.
    pub(crate) fn system_value(self) -> u32 {
        match self {
            Self::Arbitrary => 0,
            Self::Position => 1,
            Self::ClipDistance => 2,
            Self::CullDistance => 3,
            Self::Layer => 4,
            Self::Viewport => 5,
            Self::VertexId => 6,
            Self::PrimitiveId => 7,
            Self::InstanceId => 8,
            Self::IsFrontFace => 9,
            Self::SampleIndex => 10,
            Self::Barycentrics => 23,
            Self::ShadingRate => 24,
            Self::Target => 64,
            Self::Depth => 65,
            Self::Coverage => 66,
            Self::StencilRef => 69,
        }
    }

    /// Elements share a row only with their like, and what the rasterizer makes up comes last in one.
    fn may_follow(self, other: Self) -> bool {
        match other {
            Self::ClipDistance | Self::CullDistance => matches!(self, Self::ClipDistance | Self::CullDistance),
            Self::Layer | Self::Viewport | Self::ShadingRate => {
                matches!(self, Self::Layer | Self::Viewport | Self::ShadingRate | Self::PrimitiveId | Self::IsFrontFace)
            }
            Self::PrimitiveId | Self::IsFrontFace => matches!(self, Self::PrimitiveId | Self::IsFrontFace),
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Register {
    pub(crate) row: u32,
    pub(crate) column: u32,
}

/// One row, or part of one.
#[derive(Clone, Debug)]
pub(crate) struct Element {
    pub(crate) name: Cow<'static, str>,
    pub(crate) index: u32,
    pub(crate) meaning: Meaning,
    /// `I32`, `U32` or `F32`.
    pub(crate) scalar: ElementType,
    pub(crate) columns: u32,
    pub(crate) interpolation: Option<Interpolation>,
    /// `None` for what has no register.
    pub(crate) place: Option<Register>,
    /// A bit for each of its columns that the code reads or writes.
    pub(crate) used: u32,
}

impl Element {
    pub(crate) fn new(name: &'static str, meaning: Meaning, scalar: ElementType, columns: u32) -> Self {
        Self { name: name.into(), index: 0, meaning, scalar, columns, interpolation: None, place: None, used: 0 }
    }

    /// The number of its scalar type in the container.
    pub(crate) fn component_type(&self) -> u32 {
        match self.scalar {
            ElementType::U32 => 1,
            ElementType::I32 => 2,
            _ => 3,
        }
    }

    /// The position of a column among all those of its signature.
    pub(crate) fn component(&self, column: u32) -> Option<u32> {
        self.place.map(|it| 4 * it.row + it.column + column)
    }
}

#[derive(Default)]
pub(crate) struct Signatures {
    pub(crate) inputs: Vec<Element>,
    pub(crate) outputs: Vec<Element>,
}

/// How many registers the elements take.
pub(crate) fn rows(elements: &[Element]) -> u32 {
    components(elements).div_ceil(4)
}

/// Where the last of their columns ends.
pub(crate) fn components(elements: &[Element]) -> u32 {
    elements.iter().filter_map(|it| it.component(it.columns)).max().unwrap_or(0)
}

/// Puts each element in the first row that can take it, so that its place depends only on those before it. Returns
/// whether they fit.
pub(crate) fn pack(elements: &mut [Element], stage: Stage) -> bool {
    use Meaning as M;
    // The meaning of each row's last element, and the columns that are taken.
    let mut rows = Vec::<(Meaning, u32)>::with_capacity(elements.len());
    for element in elements {
        element.place = match element.meaning {
            M::Target => Some(Register { row: element.index, column: 0 }),
            M::SampleIndex | M::Barycentrics | M::Coverage | M::Depth | M::StencilRef if stage == Stage::Pixel => None,
            meaning => {
                let has_room =
                    |&(last, taken): &(Meaning, u32)| meaning.may_follow(last) && taken + element.columns <= 4;
                let row = rows.iter().position(has_room).unwrap_or(rows.len());
                rows.resize(rows.len().max(row + 1), (meaning, 0));
                let column = rows[row].1;
                rows[row] = (meaning, column + element.columns);
                Some(Register { row: row as u32, column })
            }
        };
    }
    rows.len() <= MAX_ROWS as usize
}
