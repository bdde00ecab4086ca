//! Where each built-in comes from or goes to.

use spirula_directx::ElementType;
use spirula_directx::shader::signature::trailing_input_warning;
use spirula_directx::shader::system_values::{self, POINT_SIZE_WARNING, SUPPLIED, SUPPLIED_BUFFER, Supplied};
use spirula_directx::shader::{SPECIAL_SPACE, SUPPLIED_REGISTER};
use spirula_grammar::{BuiltIn as B, Decoration, ExecutionModel as Stage};

use super::signatures::{Element, Group, Part, Rank, Signatures, qualifiers};
use super::{Printer, helpers};
use crate::bindings::SuppliedBuiltIn;
use crate::print::prelude::*;
use crate::print::{BOOL, FLOAT, INT, OTHER, Shape, UINT};

/// The call for a built-in that may change as the shader runs, and its shader model.
pub(super) fn changing(built_in: B) -> Option<(&'static str, u8)> {
    match built_in {
        B::RayTmaxKHR | B::HitTNV => Some(("RayTCurrent()", 63)),
        B::HelperInvocation => Some(("IsHelperLane()", 66)),
        _ => None,
    }
}

/// The system value, its type and its shader model.
fn system_value(built_in: B, is_output: bool) -> Option<(&'static str, Shape, u8)> {
    let value = system_values::system_value(built_in, is_output)?;
    let scalar = match value.scalar {
        ElementType::I1 => BOOL,
        ElementType::F32 => FLOAT,
        _ => UINT,
    };
    Some((value.semantic, scalar.times(value.lanes), value.model))
}

/// The call that gives a built-in of ray tracing, and its type.
fn ray_value(built_in: B) -> Option<(&'static str, Shape)> {
    Some(match built_in {
        B::LaunchIdKHR => ("DispatchRaysIndex()", UINT.times(3)),
        B::LaunchSizeKHR => ("DispatchRaysDimensions()", UINT.times(3)),
        B::WorldRayOriginKHR => ("WorldRayOrigin()", FLOAT.times(3)),
        B::WorldRayDirectionKHR => ("WorldRayDirection()", FLOAT.times(3)),
        B::ObjectRayOriginKHR => ("ObjectRayOrigin()", FLOAT.times(3)),
        B::ObjectRayDirectionKHR => ("ObjectRayDirection()", FLOAT.times(3)),
        B::ObjectToWorldKHR => ("ObjectToWorld4x3()", OTHER),
        B::WorldToObjectKHR => ("WorldToObject4x3()", OTHER),
        B::RayTminKHR => ("RayTMin()", FLOAT),
        B::IncomingRayFlagsKHR => ("RayFlags()", UINT),
        B::InstanceCustomIndexKHR => ("InstanceID()", UINT),
        B::InstanceId => ("InstanceIndex()", UINT),
        B::PrimitiveId => ("PrimitiveIndex()", UINT),
        B::RayGeometryIndexKHR => ("GeometryIndex()", UINT),
        B::HitKindKHR => ("HitKind()", UINT),
        _ => return None,
    })
}

impl Printer<'_> {
    pub(super) fn built_in(&mut self, all: &mut Signatures, mut part: Part, built_in: B) {
        let stage = self.entry.stage;
        match built_in {
            _ if changing(built_in).is_some() => {}
            B::Position | B::FragCoord => {
                let qualifiers = if part.is_output && part.is_decorated(self.module, Decoration::Invariant) {
                    "precise "
                } else {
                    ""
                };
                all.declare(part.group, Rank::Leading(0), Element::position).qualifiers = qualifiers;
                let text = if built_in == B::Position {
                    "$sv_position"
                } else {
                    "float4($sv_position.xyz, 1.0f / $sv_position.w)"
                };
                all.link(part, text, FLOAT.times(4));
            }
            B::PointSize if part.is_output => self.warn(POINT_SIZE_WARNING),
            B::ClipDistance | B::CullDistance => self.distances(all, &part, built_in),
            B::TessLevelOuter | B::TessLevelInner => {
                self.tessellation_levels(all, &part, built_in == B::TessLevelInner)
            }
            B::PrimitivePointIndicesEXT => self.refuse("a mesh of points"),
            B::PrimitiveLineIndicesEXT | B::PrimitiveTriangleIndicesEXT => all.indices = Some(part.global),
            _ if !part.is_output
                && let Some((text, shape)) = self.computed(all, &part, built_in) =>
            {
                all.link(part.moved(Group::Parameter), text, shape);
            }
            _ => {
                let Some((semantic, shape, model)) = system_value(built_in, part.is_output) else {
                    return self.refuse(format_args!("the built-in {built_in}"));
                };
                self.require(model, semantic);
                match (part.is_output, built_in) {
                    (true, _) if stage == Stage::MeshEXT => part.group = Group::Primitive,
                    (true, _) => {}
                    (_, B::Layer | B::ViewportIndex) => self.warn_of_trailing_input(),
                    _ => part.group = Group::Parameter,
                }
                let element = all.declare(part.group, Rank::Trailing(built_in, 0), || Element::system(semantic, shape));
                let text = ["$", &element.name].concat();
                all.link(if built_in == B::SampleMask { part.descend(self.module, 0) } else { part }, text, shape);
            }
        }
    }

    fn warn_of_trailing_input(&mut self) {
        trailing_input_warning(self.options).into_iter().for_each(|warning| self.warn(warning));
    }

    /// Four to an element.
    fn distances(&mut self, all: &mut Signatures, part: &Part, built_in: B) {
        let count = self.module.part_count(part.ty).unwrap_or(u32::MAX);
        if count > 8 {
            return self.refuse("more than 8 clip or cull distances");
        }
        if !part.is_output {
            self.warn_of_trailing_input();
        }
        for index in 0..count {
            let element =
                Element::system(format!("SV_{built_in}{}", index / 4), FLOAT.times((count - index / 4 * 4).min(4)));
            all.link(
                part.descend(self.module, index),
                format!("${}.{}", element.name, ["x", "y", "z", "w"][index as usize % 4]),
                FLOAT,
            );
            let shape = element.shape;
            all.declare(part.group, Rank::Trailing(built_in, index / 4), || element).shape = shape;
        }
    }

    /// Has `main` take a system value, and gives its name.
    pub(super) fn system_parameter(&mut self, all: &mut Signatures, built_in: B) -> String {
        let (semantic, shape, _) = system_value(built_in, false).unwrap_or(("", UINT, 0));
        String::from(
            &*all.declare(Group::Parameter, Rank::Trailing(built_in, 0), || Element::system(semantic, shape)).name,
        )
    }

    /// The expression for an input that is not simply a system value.
    fn computed(&mut self, all: &mut Signatures, part: &Part, built_in: B) -> Option<(String, Shape)> {
        let stage = self.entry.stage;
        if let Some((call, shape)) =
            ray_value(built_in).filter(|_| (Stage::RayGenerationKHR..=Stage::CallableKHR).contains(&stage))
        {
            self.require(if built_in == B::RayGeometryIndexKHR { 65 } else { 63 }, built_in);
            return Some((call.to_owned(), shape));
        }
        Some(match built_in {
            B::BaseVertex | B::BaseInstance if self.options.zero_base => ("0".to_owned(), INT),
            B::BaseVertex | B::BaseInstance | B::DrawIndex => (self.supplied(built_in).to_owned(), INT),
            B::NumWorkgroups => (self.supplied(built_in).to_owned(), UINT.times(3)),
            B::VertexIndex | B::InstanceIndex if !self.options.zero_base => {
                let base = self.supplied(if built_in == B::VertexIndex { B::BaseVertex } else { B::BaseInstance });
                ([&self.system_parameter(all, built_in), " + uint(", base, ")"].concat(), UINT)
            }
            B::InvocationId if stage == Stage::TessellationControl => ("sv_outputcontrolpointid".to_owned(), UINT),
            B::PatchVertices => (format!("{}", self.input_points()), INT),
            B::TessCoord => (self.domain_location(all), FLOAT.times(3)),
            B::BaryCoordKHR | B::BaryCoordNoPerspKHR => {
                self.require(61, "barycentrics");
                let index = all.group(Group::Parameter).filter(|it| it.semantic.starts_with("SV_Bary")).count();
                let mut element = Element::system(format!("SV_Barycentrics{index}"), FLOAT.times(3));
                element.name = format!("spirula_weights{index}").into();
                let mode = part.interpolation(self.module, false);
                element.qualifiers =
                    qualifiers(if built_in == B::BaryCoordKHR { mode } else { mode.without_perspective() });
                (
                    all.declare(Group::Parameter, Rank::Trailing(built_in, 0), || element).name.to_string(),
                    FLOAT.times(3),
                )
            }
            _ => return self.wave_value(all, built_in),
        })
    }

    fn wave_value(&mut self, all: &mut Signatures, built_in: B) -> Option<(String, Shape)> {
        const LANE: &str = "WaveGetLaneIndex()";
        const COUNT: &str = "WaveGetLaneCount()";
        let mut mask = |from: &str, to: &str| {
            let below = self.spelled(|this| this.helper(helpers::LANES_BELOW, UINT.times(4)));
            (format!("{below}({to}) & ~{below}({from})"), UINT.times(4))
        };
        let value = match built_in {
            B::SubgroupLocalInvocationId => (LANE.to_owned(), UINT),
            B::SubgroupSize => (COUNT.to_owned(), UINT),
            B::SubgroupEqMask => mask(LANE, "WaveGetLaneIndex() + 1u"),
            B::SubgroupGeMask => mask(LANE, COUNT),
            B::SubgroupGtMask => mask("WaveGetLaneIndex() + 1u", COUNT),
            B::SubgroupLeMask => mask("0u", "WaveGetLaneIndex() + 1u"),
            B::SubgroupLtMask => mask("0u", LANE),
            B::SubgroupId | B::NumSubgroups => {
                self.warn(
                    "Direct3D does not number waves, so the text assumes that they fill in the order of SV_GroupIndex",
                );
                let threads = match built_in {
                    B::SubgroupId => self.system_parameter(all, B::LocalInvocationIndex),
                    _ => format!("({}u + {COUNT} - 1u)", self.workgroup_size().iter().product::<u32>()),
                };
                (format!("{threads} / {COUNT}"), UINT)
            }
            _ => return None,
        };
        self.require(60, "wave operations");
        Some(value)
    }

    fn supplied(&mut self, built_in: B) -> &'static str {
        let name = SUPPLIED.iter().find(|it| it.built_in == built_in).map_or("", |it| it.name);
        if self.state.bindings.built_ins.iter().all(|it| it.built_in != built_in) {
            self.state.bindings.built_ins.push(SuppliedBuiltIn::new(name.to_owned(), built_in, false));
        }
        name
    }

    pub(super) fn declare_supplied(&mut self) {
        if !self.state.bindings.built_ins.is_empty() {
            self.put_all(["cbuffer ", SUPPLIED_BUFFER]);
            self.register('b', SUPPLIED_REGISTER, SPECIAL_SPACE);
            self.state.out.open();
            for Supplied { built_in, name, word } in SUPPLIED {
                self.put_all([
                    if built_in == B::NumWorkgroups { "    uint3 " } else { "    int " },
                    name,
                    " : packoffset(c",
                ]);
                self.state.out.number(word / 4);
                self.put(".");
                self.lane(word % 4);
                self.put(");\n");
            }
            self.close(";\n\n");
        }
    }
}
