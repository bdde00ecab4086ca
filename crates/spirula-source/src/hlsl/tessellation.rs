//! Hull and domain shaders.
//!
//! A hull shader is two functions, with no barrier. The one for control points runs the module's code for its own
//! point. The one for the patch starts from the finished points, and runs that code for each of them in turn. Compilers
//! drop what each does not need, and [`check_phases`] refuses the code for which this would differ from running at once.

use spirula_directx::shader::{Domain, Partitioning, Topology};
use spirula_grammar::{BuiltIn, Code, ExecutionMode as M, ExecutionModel as Stage, StorageClass as S};
use spirula_ir::{Effects, Error, Func, Module, Op, Operand, View};
use spirula_passes::legalize::is_per_vertex;

use super::Printer;
use super::signatures::{Element, Group, Part, Rank, Signatures};
use crate::print::FLOAT;
use crate::print::prelude::*;

/// What some code does with its outputs.
#[derive(Clone, Copy, Default)]
struct Touches {
    patch: bool,
    writes_point: bool,
}

pub(super) fn check_phases(module: &Module, functions: &[Func]) -> Result<(), Error> {
    let entry = &module.entry_points[0];
    if entry.stage != Stage::TessellationControl {
        return Ok(());
    }
    let mut summaries = vec![Touches::default(); module.functions.len()];
    for &function in functions {
        let body = &module.functions[function].body;
        let (view, mut touches, mut depth, mut has_waited) = (View { module, body }, Touches::default(), 0, false);
        // For each pointer, whether it leads to the outputs of control points.
        let mut to_points = vec![false; body.local_count()];
        for &local in &body.order {
            let (op, operands) = (body[local].op, body.operands(local));
            let refuse = |what| {
                Err(Error::unsupported(format!("hlsl cannot express a hull shader that {what}"))
                    .at(body.notes(local).offset))
            };
            let class = operands.first().and_then(|&it| module.storage_class(view.type_of(it)));
            let is_point = match operands.first() {
                Some(&Operand::Global(global)) => is_per_vertex(module, entry.stage, global),
                first => first.and_then(|it| it.local()).is_some_and(|it| to_points[it.index()]),
            };
            match (op.code(), class, operands.first()) {
                _ if op.is_access_chain() => to_points[local.index()] = is_point,
                (Code::FunctionCall, _, Some(Operand::Function(callee))) => {
                    touches.patch |= summaries[callee.index()].patch;
                    touches.writes_point |= summaries[callee.index()].writes_point;
                }
                (Code::ControlBarrier, ..)
                    if function != entry.function || depth > 0 || has_waited || touches.patch =>
                {
                    return refuse(
                        "has several barriers, one within control flow, or one after a use of the patch's outputs",
                    );
                }
                (Code::ControlBarrier, ..) => (has_waited, touches) = (true, Touches::default()),
                (code, Some(S::Output), _) => {
                    touches.patch |= !is_point;
                    touches.writes_point |= is_point && code != Code::Load;
                }
                (_, Some(S::Function | S::Private), _) | (Code::MemoryBarrier | Code::ExtInst, ..) => {}
                _ if op.effects().contains(Effects::WRITES) && !matches!(op, Op::Std(_)) => {
                    return refuse("writes to a resource");
                }
                _ => depth += i32::from(op.opens_construct()) - i32::from(op == Op::End),
            }
            if has_waited && touches.writes_point {
                return refuse("writes a control point after its barrier");
            }
        }
        summaries[function.index()] = touches;
    }
    Ok(())
}

impl Printer<'_> {
    fn setting<T: Copy>(&mut self, given: Option<T>, modes: [(M, T); 3], fallback: T) -> T {
        let known = given.or_else(|| modes.into_iter().find(|it| self.has_mode(it.0)).map(|it| it.1));
        if known.is_none() {
            self.warn("the module leaves some of the patch's domain, partitioning and topology to the other stage, so the text guesses them; give them as options");
        }
        known.unwrap_or(fallback)
    }

    fn domain(&mut self) -> Domain {
        let modes = [(M::Triangles, Domain::Triangle), (M::Quads, Domain::Quad), (M::Isolines, Domain::Isoline)];
        let guess = match self.mode_number(M::OutputVertices) {
            Some(2) => Domain::Isoline,
            Some(4 | 16) => Domain::Quad,
            _ => Domain::Triangle,
        };
        self.setting(self.options.patch.domain, modes, guess)
    }

    /// Its name, and its numbers of outer and inner factors.
    fn domain_facts(&mut self) -> (&'static str, [u32; 2]) {
        match self.domain() {
            Domain::Triangle => ("tri", [3, 1]),
            Domain::Quad => ("quad", [4, 2]),
            Domain::Isoline => ("isoline", [2, 0]),
        }
    }

    /// GLSL declares the most that a patch may have, which says nothing.
    pub(super) fn input_points(&mut self) -> u32 {
        let is_input =
            |&it: &_| self.module.global_class(it) == S::Input && is_per_vertex(self.module, self.entry.stage, it);
        let declared = self
            .entry
            .interface
            .iter()
            .copied()
            .filter(is_input)
            .filter_map(|it| self.vertices_of(it))
            .max()
            .filter(|&it| it < 32);
        let stated = self.mode_number(M::OutputVertices);
        let known = self
            .options
            .patch
            .input_points
            .or(declared)
            .or(stated.filter(|_| self.entry.stage == Stage::TessellationEvaluation));
        if known.is_none() {
            self.warn("the module does not say how many control points it reads, so the text guesses that; give it as an option");
        }
        known.or(stated).unwrap_or_else(|| self.domain_facts().1[0]).clamp(1, 32)
    }

    pub(super) fn tessellation_levels(&mut self, all: &mut Signatures, part: &Part, is_inner: bool) {
        let count = self.domain_facts().1[usize::from(is_inner)];
        let name = if is_inner { "$sv_insidetessfactor" } else { "$sv_tessfactor" };
        for index in 0..count.min(self.module.part_count(part.ty).unwrap_or(0)) {
            all.link(part.descend(self.module, index).moved(Group::Patch), format!("{name}[{index}]"), FLOAT);
        }
    }

    pub(super) fn domain_location(&mut self, all: &mut Signatures) -> String {
        let is_triangle = self.domain() == Domain::Triangle;
        let element = Element::system("SV_DomainLocation", FLOAT.times(2 + u32::from(is_triangle)));
        all.declare(Group::Parameter, Rank::Trailing(BuiltIn::TessCoord, 0), || element);
        if is_triangle { "sv_domainlocation" } else { "float3(sv_domainlocation, 0.0f)" }.to_owned()
    }

    /// Adds the factors, which both stages must declare, and writes the domain.
    fn start_patch(&mut self, all: &mut Signatures) -> &'static str {
        let (name, counts) = self.domain_facts();
        for (rank, (semantic, count)) in
            (0..).zip(["SV_TessFactor", "SV_InsideTessFactor"].into_iter().zip(counts)).filter(|it| it.1.1 > 0)
        {
            all.declare(Group::Patch, Rank::Leading(rank), || Element {
                length: Some(count),
                ..Element::system(semantic, FLOAT)
            });
        }
        name
    }

    pub(super) fn domain_main(&mut self, all: &mut Signatures) {
        let (domain, points) = (self.start_patch(all), self.input_points());
        self.line(format_args!("[domain(\"{domain}\")]"));
        self.open_entry(
            "StageOutput main",
            &[format!("const OutputPatch<StageInput, {points}> stage_input"), "StagePatch stage_patch".to_owned()],
            all,
        );
        self.spread_inputs(all, points);
        self.copies(all, Group::Patch, "stage_patch.", "");
        self.run_shader(all);
        self.gather_outputs(all, "");
        self.line("return stage_output;");
    }

    pub(super) fn hull_main(&mut self, all: &mut Signatures) {
        let (domain, inputs, outputs) =
            (self.start_patch(all), self.input_points(), self.mode_number(M::OutputVertices).unwrap_or(0));
        let is_short = |it: &super::signatures::Link| {
            it.part.is_output && it.part.is_arrayed && self.vertices_of(it.part.global) < Some(outputs)
        };
        if !(1..=32).contains(&outputs) || all.links.iter().any(is_short) {
            return self.refuse("a hull shader that does not give between 1 and 32 control points");
        }
        let input = format!("InputPatch<StageInput, {inputs}> stage_input");
        let each = format!(
            "for (uint sv_outputcontrolpointid = 0u; sv_outputcontrolpointid < {outputs}u; sv_outputcontrolpointid++)"
        );
        self.open_entry(
            "StagePatch patch_constants",
            &[input.clone(), format!("const OutputPatch<StageOutput, {outputs}> stage_points")],
            all,
        );
        self.spread_inputs(all, inputs);
        self.open(&each);
        for link in all.links.iter().filter(|it| it.part.group == Group::Output) {
            self.copy(link, "stage_points[sv_outputcontrolpointid].", "[sv_outputcontrolpointid]", true);
        }
        self.close("\n");
        self.open(&each);
        self.run_shader(all);
        self.close("\n");
        self.line("StagePatch stage_patch = (StagePatch)0;");
        self.copies(all, Group::Patch, "stage_patch.", "");
        self.line("return stage_patch;");
        self.close("\n\n");

        let (partitioning, topology) = self.tessellator(domain);
        for (attribute, value) in [
            ("domain", domain),
            ("partitioning", partitioning),
            ("outputtopology", topology),
            ("patchconstantfunc", "patch_constants"),
        ] {
            self.line(format_args!("[{attribute}(\"{value}\")]"));
        }
        self.line(format_args!("[outputcontrolpoints({outputs})]"));
        self.open_entry(
            "StageOutput main",
            &[input, "uint sv_outputcontrolpointid : SV_OutputControlPointID".to_owned()],
            all,
        );
        self.spread_inputs(all, inputs);
        self.run_shader(all);
        self.gather_outputs(all, "[sv_outputcontrolpointid]");
        self.line("return stage_output;");
    }

    fn tessellator(&mut self, domain: &str) -> (&'static str, &'static str) {
        let patch = self.options.patch;
        let spacings = [
            (M::SpacingEqual, Partitioning::Integer),
            (M::SpacingFractionalEven, Partitioning::FractionalEven),
            (M::SpacingFractionalOdd, Partitioning::FractionalOdd),
        ];
        let orders = [
            (M::PointMode, Topology::Point),
            (M::VertexOrderCw, Topology::Clockwise),
            (M::VertexOrderCcw, Topology::Counterclockwise),
        ];
        let partitioning = ["integer", "fractional_even", "fractional_odd"]
            [self.setting(patch.partitioning, spacings, Partitioning::Integer) as usize];
        let topology = match self.setting(patch.topology, orders, Topology::Counterclockwise) {
            Topology::Point => "point",
            _ if domain == "isoline" => "line",
            Topology::Clockwise => "triangle_cw",
            Topology::Counterclockwise => "triangle_ccw",
        };
        (partitioning, topology)
    }
}
