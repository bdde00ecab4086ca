//! What Vulkan asks of each built-in. One that has no row is one that spirv-val leaves unchecked.

use std::fmt;

use spirula_grammar::{BuiltIn, Code, StorageClass};

use crate::module::{Models, Type};
use crate::rules::operands::{BOOL, FLOAT32, INT, INT32, Kind, UINT32};

/// The number that ends one of Vulkan's ids for a built-in, or 0 where no one id fits.
pub(super) type Number = u16;

/// The type of a built-in.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    Any,
    Plain(Kind),
    Array(Kind),
    ArrayOf(u8, Kind),
    /// Four columns of three floats.
    Transform,
}

impl Shape {
    pub(super) fn admits(self, ty: Type<'_>) -> bool {
        match self {
            Self::Any => true,
            Self::Plain(kind) => kind.admits(ty),
            Self::Array(kind) => ty.code() == Code::TypeArray && kind.admits(ty.element()),
            Self::ArrayOf(length, kind) => ty.array_length() == Some(length.into()) && kind.admits(ty.element()),
            Self::Transform => ty.is_matrix() && ty.count() == 4 && FLOAT32.vector_of(3).admits(ty.element()),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("anything"),
            Self::Plain(kind) => kind.fmt(f),
            Self::Array(kind) => write!(f, "an array whose element is {kind}"),
            Self::ArrayOf(length, kind) => write!(f, "an array of length {length} whose element is {kind}"),
            Self::Transform => f.write_str("a matrix with 4 columns of 3 32-bit floats"),
        }
    }
}

/// One row. Each requirement comes with the number of Vulkan's rule.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    pub models: (Models, Number),
    pub classes: (&'static [StorageClass], Number),
    pub shape: (Shape, Number),
    /// The models in which it cannot be an input.
    pub no_input: (Models, Number),
    pub no_output: (Models, Number),
    /// If its type depends on the model, the models in which a variable may be an array of that type.
    pub arrayed: Option<Models>,
    pub may_be_member: bool,
}

const INPUT: &[StorageClass] = &[StorageClass::Input];
const OUTPUT: &[StorageClass] = &[StorageClass::Output];
const EITHER: &[StorageClass] = &[StorageClass::Input, StorageClass::Output];

const NONE: Models = models![];
const VERTEX: Models = models![Vertex];
const FRAGMENT: Models = models![Fragment];
const COMPUTE: Models = models![GLCompute].or(Models::TASK).or(Models::MESH);
/// The models that can have a variable for each vertex.
const PER_VERTEX: Models = models![Geometry].or(Models::TESSELLATION).or(Models::MESH);
const BEFORE_RASTER: Models = PER_VERTEX.or(VERTEX);
const LAST_BEFORE_RASTER: Models = BEFORE_RASTER.without(models![TessellationControl]);
const HIT: Models = models![AnyHitKHR, ClosestHitKHR];
const INSTANCE: Models = HIT.or(models![IntersectionKHR]);
const RAY: Models = INSTANCE.or(models![MissKHR]);

const FLAG: Shape = Shape::Plain(BOOL);
const INTEGER: Shape = Shape::Plain(INT32);
const REAL: Shape = Shape::Plain(FLOAT32);

const fn integers(count: u8) -> Shape {
    Shape::Plain(INT32.vector_of(count))
}

const fn reals(count: u8) -> Shape {
    Shape::Plain(FLOAT32.vector_of(count))
}

/// The usual row: three rules in a run, for the model, the storage class and the type.
const fn row(first: Number, models: Models, classes: &'static [StorageClass], shape: Shape) -> Needs {
    Needs {
        models: (models, first),
        classes: (classes, first + 1),
        shape: (shape, first + 2),
        no_input: (NONE, 0),
        no_output: (NONE, 0),
        arrayed: None,
        may_be_member: true,
    }
}

/// An input of any model, whose first rule is that of the storage class.
const fn anywhere(first: Number, shape: Shape) -> Needs {
    row(first - 1, Models::ALL, INPUT, shape)
}

impl Needs {
    /// For a row whose rules are not in a run.
    const fn numbered(mut self, class: Number, shape: Number) -> Self {
        (self.classes.1, self.shape.1) = (class, shape);
        self
    }

    const fn no_input(self, models: Models, number: Number) -> Self {
        Self { no_input: (models, number), ..self }
    }

    const fn no_output(self, models: Models, number: Number) -> Self {
        Self { no_output: (models, number), ..self }
    }

    const fn arrayed(self, models: Models) -> Self {
        Self { arrayed: Some(models), ..self }
    }

    const fn no_member(self) -> Self {
        Self { may_be_member: false, ..self }
    }
}

const fn distance(first: Number) -> Needs {
    row(first, BEFORE_RASTER.or(FRAGMENT), EITHER, Shape::Array(FLOAT32))
        .no_input(VERTEX.or(Models::MESH), first + 1)
        .no_output(FRAGMENT, first + 2)
        .numbered(first + 3, first + 4)
        .arrayed(PER_VERTEX)
}

/// A layer or a viewport. The rule after the first is about capabilities.
const fn destination(first: Number) -> Needs {
    row(first, LAST_BEFORE_RASTER.or(FRAGMENT), EITHER, INTEGER)
        .no_input(LAST_BEFORE_RASTER, first + 2)
        .no_output(FRAGMENT, first + 3)
        .numbered(0, first + 4)
        .arrayed(Models::ALL)
}

const fn level(first: Number, length: u8) -> Needs {
    row(first, Models::TESSELLATION, EITHER, Shape::ArrayOf(length, FLOAT32))
        .no_input(models![TessellationControl], first + 1)
        .no_output(models![TessellationEvaluation], first + 2)
        .numbered(0, first + 3)
}

/// The rule after the first is about the execution mode.
const fn indices(first: Number, element: Kind) -> Needs {
    row(first, models![MeshEXT], OUTPUT, Shape::Array(element)).numbered(first + 2, first + 3)
}

pub(super) fn needs(built_in: BuiltIn) -> Option<&'static Needs> {
    ROWS.binary_search_by_key(&built_in.0, |(built_in, _)| built_in.0).ok().map(|index| &ROWS[index].1)
}

/// Sorted by the built-in's number.
#[rustfmt::skip]
static ROWS: &[(BuiltIn, Needs)] = { use BuiltIn as B; &[
    (B::Position, row(4318, BEFORE_RASTER, EITHER, reals(4))
        .no_input(VERTEX.or(Models::MESH), 4319).numbered(4320, 4321).arrayed(PER_VERTEX)),
    (B::PointSize, row(4314, BEFORE_RASTER, EITHER, REAL)
        .no_input(VERTEX, 4315).numbered(4316, 4317).arrayed(PER_VERTEX)),
    (B::ClipDistance, distance(4187)),
    (B::CullDistance, distance(4196)),
    (B::InstanceId, row(4254, INSTANCE, INPUT, INTEGER)),
    (B::PrimitiveId, row(4330, PER_VERTEX.or(FRAGMENT).or(INSTANCE), EITHER, INTEGER)
        .no_output(Models::TESSELLATION.or(FRAGMENT).or(INSTANCE), 4334).numbered(0, 4337).arrayed(Models::ALL)),
    (B::InvocationId, row(4257, models![TessellationControl, Geometry], INPUT, INTEGER)),
    (B::Layer, destination(4272)),
    (B::ViewportIndex, destination(4404)),
    (B::TessLevelOuter, level(4390, 4)),
    (B::TessLevelInner, level(4394, 2)),
    (B::TessCoord, row(4387, models![TessellationEvaluation], INPUT, reals(3))),
    (B::PatchVertices, row(4308, Models::TESSELLATION, INPUT, INTEGER)),
    (B::FragCoord, row(4210, FRAGMENT, INPUT, reals(4))),
    (B::PointCoord, row(4311, FRAGMENT, INPUT, reals(2))),
    (B::FrontFacing, row(4229, FRAGMENT, INPUT, FLAG)),
    (B::SampleId, row(4354, FRAGMENT, INPUT, INTEGER)),
    (B::SamplePosition, row(4360, FRAGMENT, INPUT, reals(2))),
    (B::SampleMask, row(4357, FRAGMENT, EITHER, Shape::Array(INT32))),
    (B::FragDepth, row(4213, FRAGMENT, OUTPUT, REAL)),
    (B::HelperInvocation, row(4239, FRAGMENT, INPUT, FLAG)),
    (B::NumWorkgroups, row(4296, COMPUTE, INPUT, integers(3))),
    // It is a constant, so no storage class will do.
    (B::WorkgroupSize, row(4425, COMPUTE, &[], integers(3))),
    (B::WorkgroupId, row(4422, COMPUTE, INPUT, integers(3))),
    (B::LocalInvocationId, row(4281, COMPUTE, INPUT, integers(3))),
    (B::GlobalInvocationId, row(4236, COMPUTE, INPUT, integers(3))),
    (B::LocalInvocationIndex, row(4284, COMPUTE, INPUT, INTEGER)),
    (B::SubgroupSize, anywhere(4382, INTEGER).no_member()),
    (B::NumSubgroups, row(4293, COMPUTE, INPUT, INTEGER).no_member()),
    (B::SubgroupId, row(4367, COMPUTE, INPUT, INTEGER).no_member()),
    (B::SubgroupLocalInvocationId, anywhere(4380, INTEGER).no_member()),
    (B::VertexIndex, row(4398, VERTEX, INPUT, INTEGER)),
    (B::InstanceIndex, row(4263, VERTEX, INPUT, INTEGER)),
    (B::CoreIDARM, anywhere(7599, INTEGER)),
    (B::CoreCountARM, anywhere(7595, INTEGER)),
    (B::CoreMaxIDARM, anywhere(7597, INTEGER)),
    (B::WarpIDARM, anywhere(7603, INTEGER)),
    (B::WarpMaxIDARM, anywhere(7601, INTEGER)),
    (B::SubgroupEqMask, anywhere(4370, integers(4)).no_member()),
    (B::SubgroupGeMask, anywhere(4372, integers(4)).no_member()),
    (B::SubgroupGtMask, anywhere(4374, integers(4)).no_member()),
    (B::SubgroupLeMask, anywhere(4376, integers(4)).no_member()),
    (B::SubgroupLtMask, anywhere(4378, integers(4)).no_member()),
    (B::BaseVertex, row(4184, VERTEX, INPUT, INTEGER)),
    (B::BaseInstance, row(4181, VERTEX, INPUT, INTEGER)),
    (B::DrawIndex, row(4207, VERTEX.or(Models::TASK).or(Models::MESH), INPUT, INTEGER)),
    (B::PrimitiveShadingRateKHR, row(4484, models![Vertex, Geometry].or(Models::MESH), OUTPUT, INTEGER).arrayed(NONE)),
    (B::DeviceIndex, anywhere(4205, INTEGER)),
    (B::ViewIndex, row(4401, Models::ALL.without(models![GLCompute]), INPUT, INTEGER)),
    (B::ShadingRateKHR, row(4490, FRAGMENT, INPUT, INTEGER)),
    (B::TileOffsetQCOM, anywhere(10627, Shape::Plain(UINT32.vector_of(2)))),
    (B::TileDimensionQCOM, anywhere(10630, Shape::Plain(UINT32.vector_of(3)))),
    (B::TileApronSizeQCOM, anywhere(10633, Shape::Plain(UINT32.vector_of(2)))),
    (B::FragStencilRefEXT, row(4223, FRAGMENT, OUTPUT, Shape::Plain(INT))),
    (B::FullyCoveredEXT, row(4232, FRAGMENT, INPUT, FLAG)),
    (B::BaryCoordKHR, row(4154, FRAGMENT, INPUT, reals(3))),
    (B::BaryCoordNoPerspKHR, row(4160, FRAGMENT, INPUT, reals(3))),
    (B::FragSizeEXT, row(4220, FRAGMENT, INPUT, integers(2))),
    (B::FragInvocationCountEXT, row(4217, FRAGMENT, INPUT, INTEGER)),
    (B::PrimitivePointIndicesEXT, indices(7041, INT32)),
    (B::PrimitiveLineIndicesEXT, indices(7047, INT32.vector_of(2))),
    (B::PrimitiveTriangleIndicesEXT, indices(7053, INT32.vector_of(3))),
    // The rules for mesh shaders check its type.
    (B::CullPrimitiveEXT, row(7034, models![MeshEXT], OUTPUT, Shape::Any)),
    (B::LaunchIdKHR, row(4266, Models::RAY_TRACING, INPUT, integers(3))),
    (B::LaunchSizeKHR, row(4269, Models::RAY_TRACING, INPUT, integers(3))),
    (B::WorldRayOriginKHR, row(4431, RAY, INPUT, reals(3))),
    (B::WorldRayDirectionKHR, row(4428, RAY, INPUT, reals(3))),
    (B::ObjectRayOriginKHR, row(4302, INSTANCE, INPUT, reals(3))),
    (B::ObjectRayDirectionKHR, row(4299, INSTANCE, INPUT, reals(3))),
    (B::RayTminKHR, row(4351, RAY, INPUT, REAL)),
    (B::RayTmaxKHR, row(4348, RAY, INPUT, REAL)),
    (B::InstanceCustomIndexKHR, row(4251, INSTANCE, INPUT, INTEGER)),
    (B::ObjectToWorldKHR, row(4305, INSTANCE, INPUT, Shape::Transform)),
    (B::WorldToObjectKHR, row(4434, INSTANCE, INPUT, Shape::Transform)),
    (B::HitTNV, row(4245, HIT, INPUT, REAL)),
    (B::HitKindKHR, row(4242, HIT, INPUT, INTEGER)),
    (B::HitTriangleVertexPositionsKHR, row(8747, HIT, INPUT, Shape::ArrayOf(3, FLOAT32.vector_of(3)))),
    (B::IncomingRayFlagsKHR, row(4248, RAY, INPUT, INTEGER)),
    (B::RayGeometryIndexKHR, row(4345, INSTANCE, INPUT, INTEGER)),
    (B::WarpsPerSMNV, anywhere(4418, INTEGER)),
    (B::SMCountNV, anywhere(4363, INTEGER)),
    (B::WarpIDNV, anywhere(4420, INTEGER)),
    (B::SMIDNV, anywhere(4365, INTEGER)),
    (B::CullMaskKHR, row(6735, RAY, INPUT, INTEGER)),
]};

#[cfg(test)]
mod tests {
    #[test]
    fn rows_are_sorted() {
        assert!(super::ROWS.is_sorted_by(|a, b| a.0.0 < b.0.0));
    }
}
