//! The types of handles, with their parameters.

use std::fmt;

use crate::{Class, Contents, Error, FeedbackType, Kind, SamplerType};

/// One of LLVM's target types for DirectX, without its parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Family {
    /// `dx.Texture`
    Texture,
    /// `dx.MSTexture`
    MsTexture,
    /// `dx.TypedBuffer`
    TypedBuffer,
    /// `dx.RawBuffer`, which is addressed by bytes if it holds `i8`, and else structured.
    RawBuffer,
    /// `dx.FeedbackTexture`
    FeedbackTexture,
    /// `dx.CBuffer`
    CBuffer,
    /// `dx.Sampler`
    Sampler,
    /// `dx.RTAccelerationStructure`
    AccelerationStructure,
}

const WRITEABLE: &str = "IsWriteable";
const ROV: &str = "IsROV";
const SIGNED: &str = "IsSigned";
const DIMENSION: &str = "Dimension";
const SAMPLES: &str = "Samples";
const FEEDBACK: &str = "FeedbackType";
const SAMPLER: &str = "SamplerType";

/// Where each family has one parameter among its integers; past their end if it lacks that.
type Places = [u8; Family::ALL.len()];

const fn places(name: &str) -> Places {
    let (mut places, mut families) = ([u8::MAX; _], Family::ALL);
    while let [family, others @ ..] = families {
        let mut names = family.definition().2;
        while let [earlier @ .., last] = names {
            if last.eq_ignore_ascii_case(name) {
                places[*family as usize] = earlier.len() as u8;
            }
            names = earlier;
        }
        families = others;
    }
    places
}

impl Family {
    /// Every one.
    pub const ALL: &[Self] = &[
        Self::Texture,
        Self::MsTexture,
        Self::TypedBuffer,
        Self::RawBuffer,
        Self::FeedbackTexture,
        Self::CBuffer,
        Self::Sampler,
        Self::AccelerationStructure,
    ];

    /// Its name in LLVM.
    pub fn name(self) -> &'static str {
        self.definition().0
    }

    /// Whether it has a type parameter.
    pub fn has_contents(self) -> bool {
        self.definition().1
    }

    /// The names of its integer parameters, in order.
    pub fn parameters(self) -> &'static [&'static str] {
        self.definition().2
    }

    const fn definition(self) -> (&'static str, bool, &'static [&'static str]) {
        match self {
            Self::Texture => ("dx.Texture", true, &[WRITEABLE, ROV, SIGNED, DIMENSION]),
            Self::MsTexture => ("dx.MSTexture", true, &[WRITEABLE, SAMPLES, SIGNED, DIMENSION]),
            Self::TypedBuffer => ("dx.TypedBuffer", true, &[WRITEABLE, ROV, SIGNED]),
            Self::RawBuffer => ("dx.RawBuffer", true, &[WRITEABLE, ROV]),
            Self::FeedbackTexture => ("dx.FeedbackTexture", false, &[FEEDBACK, DIMENSION]),
            Self::CBuffer => ("dx.CBuffer", true, &[]),
            Self::Sampler => ("dx.Sampler", false, &[SAMPLER]),
            Self::AccelerationStructure => ("dx.RTAccelerationStructure", false, &[]),
        }
    }
}

/// What a shader may do with a texture or a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Access {
    /// Only read it.
    Read,
    /// Read and write it.
    Write,
    /// Read and write it, in the order of the primitives that cover a pixel.
    Ordered,
}

/// The type of a handle. Two are equal exactly if LLVM takes them for one type. It prints and parses in LLVM's spelling.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    family: Family,
    contents: Option<Contents>,
    integers: [u32; 4],
}

impl Handle {
    /// The type with these parameters, in LLVM's order.
    ///
    /// # Errors
    ///
    /// If their number is wrong, or one has a value that the family does not allow.
    pub fn new(family: Family, contents: Option<Contents>, integers: &[u32]) -> Result<Self, Error> {
        let names = family.parameters();
        if contents.is_some() != family.has_contents() || integers.len() != names.len() {
            return Err(Error::Count { family, types: family.has_contents().into(), integers: names.len() });
        }
        let handle =
            Self { family, contents, integers: std::array::from_fn(|index| integers.get(index).copied().unwrap_or(0)) };
        let wrong = names.iter().zip(integers).find(|&(name, &value)| !handle.allows(name, value)).map(|it| *it.0);
        match wrong.or((!handle.allows_contents()).then_some("type parameter")) {
            Some(parameter) => Err(Error::Parameter { family, parameter }),
            None => Ok(handle),
        }
    }

    /// A texture or typed buffer of this kind. A multisampled one leaves its number of samples open.
    ///
    /// # Errors
    ///
    /// If the kind holds no texels or does not allow the access, or the texel is not a scalar or vector.
    pub fn typed(kind: Kind, texel: Contents, is_signed: bool, access: Access) -> Result<Self, Error> {
        let integers =
            [(access > Access::Read).into(), (access == Access::Ordered).into(), is_signed.into(), kind as u32];
        match kind {
            Kind::TypedBuffer => Self::new(Family::TypedBuffer, Some(texel), &integers[..3]),
            _ if !kind.is_multisampled() => Self::new(Family::Texture, Some(texel), &integers),
            _ if access == Access::Ordered => Err(Error::Parameter { family: Family::MsTexture, parameter: ROV }),
            _ => Self::new(Family::MsTexture, Some(texel), &integers),
        }
    }

    /// A buffer that is addressed by bytes.
    pub fn bytes(access: Access) -> Self {
        let integers = [(access > Access::Read).into(), (access == Access::Ordered).into(), 0, 0];
        Self { family: Family::RawBuffer, contents: Some(Contents::Int(8)), integers }
    }

    /// A constant buffer of this many bytes.
    pub fn constants(size: u32) -> Self {
        Self {
            family: Family::CBuffer,
            contents: Some(Contents::Array(size, Box::new(Contents::Int(8)))),
            integers: [0; 4],
        }
    }

    /// A sampler.
    pub fn sampler(ty: SamplerType) -> Self {
        Self { family: Family::Sampler, contents: None, integers: [ty as u32, 0, 0, 0] }
    }

    /// A scene to trace rays in.
    pub fn acceleration_structure() -> Self {
        Self { family: Family::AccelerationStructure, contents: None, integers: [0; 4] }
    }

    fn allows(&self, parameter: &str, value: u32) -> bool {
        match parameter {
            ROV => value <= self.is_writeable().into(),
            SAMPLES => value <= u8::MAX.into(),
            FEEDBACK => FeedbackType::from_number(value).is_some(),
            SAMPLER => SamplerType::from_number(value).is_some(),
            DIMENSION => Kind::from_number(value).is_some_and(|kind| match self.family {
                Family::FeedbackTexture => kind >= Kind::FeedbackTexture2D,
                Family::MsTexture => kind.is_multisampled(),
                _ if kind.is_cube() => !self.is_writeable(),
                _ => kind.is_typed() && kind != Kind::TypedBuffer && !kind.is_multisampled(),
            }),
            _ => value <= 1,
        }
    }

    fn allows_contents(&self) -> bool {
        self.contents.as_ref().is_none_or(|contents| {
            let is_texel = contents.components().is_some_and(|(scalar, _)| *scalar != Contents::Int(8));
            contents.extent().is_some() && (is_texel || !self.dimension().is_typed())
        })
    }

    #[inline]
    fn parameter(&self, places: Places) -> Option<u32> {
        self.integers.get(usize::from(places[self.family as usize])).copied()
    }

    /// Which target type it is.
    pub fn family(&self) -> Family {
        self.family
    }

    /// Its type parameter: the texel, the element, or the whole of a constant buffer.
    pub fn resource_type(&self) -> Option<&Contents> {
        self.contents.as_ref()
    }

    /// Its integer parameters, in order.
    pub fn integers(&self) -> &[u32] {
        &self.integers[..self.family.parameters().len()]
    }

    /// Whether shaders can write it.
    pub fn is_writeable(&self) -> bool {
        self.parameter(const { places(WRITEABLE) }) == Some(1) || self.family == Family::FeedbackTexture
    }

    /// Whether it is a rasterizer-ordered view.
    pub fn is_rov(&self) -> bool {
        self.parameter(const { places(ROV) }) == Some(1)
    }

    /// Whether the integers of its texels are signed.
    pub fn is_signed(&self) -> bool {
        self.parameter(const { places(SIGNED) }) == Some(1)
    }

    /// The samples of a multisampled texture; zero leaves them open.
    pub fn sample_count(&self) -> Option<u32> {
        self.parameter(const { places(SAMPLES) })
    }

    /// What a sampler does.
    pub fn sampler_type(&self) -> Option<SamplerType> {
        SamplerType::from_number(self.parameter(const { places(SAMPLER) })?)
    }

    /// What a feedback texture records.
    pub fn feedback_type(&self) -> Option<FeedbackType> {
        FeedbackType::from_number(self.parameter(const { places(FEEDBACK) })?)
    }

    /// Its kind, also where no parameter states that.
    pub fn dimension(&self) -> Kind {
        match self.family {
            Family::TypedBuffer => Kind::TypedBuffer,
            Family::RawBuffer if self.contents == Some(Contents::Int(8)) => Kind::RawBuffer,
            Family::RawBuffer => Kind::StructuredBuffer,
            Family::CBuffer => Kind::CBuffer,
            Family::Sampler => Kind::Sampler,
            Family::AccelerationStructure => Kind::RTAccelerationStructure,
            _ => self.parameter(const { places(DIMENSION) }).and_then(Kind::from_number).unwrap_or(Kind::Invalid),
        }
    }

    /// The class of its registers.
    pub fn class(&self) -> Class {
        match self.family {
            Family::CBuffer => Class::CBuffer,
            Family::Sampler => Class::Sampler,
            _ if self.is_writeable() => Class::Uav,
            _ => Class::Srv,
        }
    }
}

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "target(\"{}\"", self.family.name())?;
        self.contents.iter().try_for_each(|contents| write!(f, ", {contents}"))?;
        self.integers().iter().try_for_each(|integer| write!(f, ", {integer}"))?;
        f.write_str(")")
    }
}
