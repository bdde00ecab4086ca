//! The choices of one translation.

use std::fmt;

use spirula_ir::Error;

use super::Register;

/// A shader model: 5.1, or 6.0 to 6.8.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShaderModel(#[doc(hidden)] pub u8);

impl ShaderModel {
    /// The model with this version, if it is one that HLSL is written for.
    pub fn new(major: u8, minor: u8) -> Option<Self> {
        matches!((major, minor), (5, 1) | (6, 0..=8)).then(|| Self(10 * major + minor))
    }
}

impl fmt::Display for ShaderModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0 / 10, self.0 % 10)
    }
}

/// How to write HLSL. The default suits any module.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HlslOptions {
    /// What needs a later one is refused. With none, the output names the first from 6.0 on that will do.
    pub shader_model: Option<ShaderModel>,
    /// The registers that are not left to choose.
    pub registers: Vec<Register>,
    /// The semantics of vertex inputs, by location, in place of `TEXCOORDn`.
    pub semantics: Vec<(u32, String)>,
    /// Whether to declare the resources that the shader does not use.
    pub keep_unused: bool,
    /// Whether storage buffers and images are UAVs even if they are declared read-only.
    pub all_writable: bool,
    /// Whether every draw starts at vertex 0 and instance 0, so that neither has to be supplied.
    pub zero_base: bool,
    /// The least number of locations in each signature between stages.
    pub varyings: u32,
    /// What a tessellation shader may leave to the other one, or to the pipeline.
    pub patch: Patch,
}

impl HlslOptions {
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), Error> {
        let is_plain = |name: &str| {
            name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
                && name.starts_with(|it: char| !it.is_ascii_digit())
        };
        if let Some((_, semantic)) = self.semantics.iter().find(|it| !is_plain(&it.1)) {
            return Err(Error::usage(format!("the semantic `{}` is not an identifier", semantic.escape_debug())));
        }
        if self.patch.input_points.is_some_and(|it| !(1..=32).contains(&it)) || self.varyings > 31 {
            return Err(Error::usage("a patch has 1 to 32 control points, and a signature at most 31 varyings"));
        }
        Ok(())
    }
}

/// The settings of tessellation. One that is given wins over the module's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Patch {
    /// What is divided.
    pub domain: Option<Domain>,
    /// How edges are divided.
    pub partitioning: Option<Partitioning>,
    /// What comes out.
    pub topology: Option<Topology>,
    /// The number of control points that the shader reads.
    pub input_points: Option<u32>,
}

/// What the tessellator divides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// A triangle.
    Triangle,
    /// A quadrilateral.
    Quad,
    /// A set of lines.
    Isoline,
}

/// How the tessellator divides an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Partitioning {
    /// Into equal parts.
    Integer,
    /// Into an even number of parts, two of which may be shorter.
    FractionalEven,
    /// Into an odd number of parts, likewise.
    FractionalOdd,
}

/// What the tessellator makes. The isoline domain gives lines in place of triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    /// Points.
    Point,
    /// Clockwise triangles.
    Clockwise,
    /// Counterclockwise triangles.
    Counterclockwise,
}
