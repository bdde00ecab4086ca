//! A pipeline and the data to run it on, as plain data. Formats and kinds are Vulkan's numbers.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// The width and height of what a fragment shader draws.
pub(crate) const TARGET_SIZE: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stage {
    Vertex,
    Geometry,
    Fragment,
    Compute,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    /// The shader under test, then its partner if it has one.
    pub(crate) shaders: Vec<Shader>,
    pub(crate) resources: Vec<Resource>,
    pub(crate) bindings: Vec<Binding>,
    /// The buffer whose bytes are pushed.
    pub(crate) push_constants: Option<usize>,
    pub(crate) work: Work,
    /// Each runs the pipeline on fresh data: a pattern for each resource, repeated to fill its memory.
    pub(crate) rounds: Vec<Vec<ByteBuf>>,
    /// The processor time for the first round, in which lavapipe compiles the shaders, and for each later one.
    pub(crate) time_limits: [Duration; 2],
}

/// For each resource, its memory after a round, if it is observed and has changed.
pub(crate) type Changes = Vec<Option<ByteBuf>>;

/// The changes of each round, or `None` where running it twice gave two results.
pub(crate) type Results = Vec<Option<Changes>>;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Shader {
    pub(crate) stage: Stage,
    pub(crate) entry: String,
    pub(crate) code: ByteBuf,
    /// Each `SpecId` with its 32 bits.
    pub(crate) specialization: Vec<(u32, u32)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Resource {
    pub(crate) shape: Shape,
    /// Whether a shader may write it.
    pub(crate) observed: bool,
    /// Byte offsets that hold a device address, each with the buffer that it points to.
    pub(crate) links: Vec<(usize, usize)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Shape {
    Buffer { size: usize },
    TexelBuffer { size: usize, format: i32 },
    Image(Image),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Image {
    pub(crate) view_type: i32,
    pub(crate) format: i32,
    pub(crate) usage: u32,
    pub(crate) extent: [u32; 3],
    pub(crate) layers: u32,
    pub(crate) levels: u32,
    pub(crate) samples: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Binding {
    pub(crate) set: u32,
    pub(crate) binding: u32,
    pub(crate) descriptor_type: i32,
    pub(crate) count: u32,
    /// The elements take turns among these. A lone sampler has none.
    pub(crate) resources: Vec<usize>,
    pub(crate) sampler: Option<Sampler>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Sampler {
    pub(crate) linear: bool,
    pub(crate) compares: bool,
    /// Otherwise it clamps to the edge.
    pub(crate) repeats: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Work {
    Dispatch {
        groups: [u32; 3],
    },
    /// Round `n` starts at vertex `n` of instance `n`, and nothing is rasterized.
    Points {
        count: u32,
        attributes: Vec<Attribute>,
    },
    /// Two triangles. Each color attachment stands at its location.
    Triangles {
        colors: Vec<Option<Color>>,
        depth: Option<usize>,
    },
}

/// Four 32-bit components for each vertex, in a buffer of their own.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Attribute {
    pub(crate) location: u32,
    pub(crate) format: i32,
    pub(crate) resource: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Color {
    pub(crate) resource: usize,
    /// The components that the shader declares, a bit each.
    pub(crate) mask: u32,
    /// Whether to blend in the second source.
    pub(crate) dual_source: bool,
}
