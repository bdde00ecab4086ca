//! The call graph, and what the code that each entry point reaches may use.
//!
//! Stages flow from callers to callees as a set, so each function is read once however many entry points reach it.

use rustc_hash::FxHashSet;
use spirula_grammar::{
    BuiltIn as B, Class, Code as C, Decoration, Dim, Entry, ExecutionMode as Mode, ExecutionModel as Model,
    GlslStd450 as G, Scope, StorageClass as S,
};

use super::{Site, Verifier};
use crate::typing::{is_extended, names_functions};
use crate::{Effects, Func, Op, Operand, View};

/// One bit for each stage that the grammar knows, and [`NO_DERIVATIVES`].
type Stages = u32;

const MODELS: [Model; 17] = [
    Model::Vertex,
    Model::TessellationControl,
    Model::TessellationEvaluation,
    Model::Geometry,
    Model::Fragment,
    Model::GLCompute,
    Model::Kernel,
    Model::TaskNV,
    Model::MeshNV,
    Model::TaskEXT,
    Model::MeshEXT,
    Model::RayGenerationKHR,
    Model::IntersectionKHR,
    Model::AnyHitKHR,
    Model::ClosestHitKHR,
    Model::MissKHR,
    Model::CallableKHR,
];

/// Marks a function that a workgroup with no derivative groups reaches.
const NO_DERIVATIVES: Stages = 1 << 31;

const fn of(model: Model) -> Stages {
    let mut index = 0;
    while index < MODELS.len() && MODELS[index].0 != model.0 {
        index += 1;
    }
    1 << index
}

const ANY: Stages = !0;
const FRAGMENT: Stages = of(Model::Fragment);
const TASK_OR_MESH: Stages = of(Model::TaskEXT) | of(Model::MeshEXT);
const WORKGROUPS: Stages = of(Model::GLCompute) | of(Model::TaskNV) | of(Model::MeshNV) | TASK_OR_MESH;
const TRACERS: Stages = of(Model::RayGenerationKHR) | of(Model::ClosestHitKHR) | of(Model::MissKHR);
const HITS: Stages = of(Model::AnyHitKHR) | of(Model::ClosestHitKHR);
const RAYS: Stages = TRACERS | HITS | of(Model::IntersectionKHR) | of(Model::CallableKHR);

fn takes_derivatives(op: Op) -> bool {
    let says_so = |it: &Entry| it.class() == Some(Class::Derivative) || it.name().ends_with("ImplicitLod");
    op.effects().contains(Effects::CONVERGENT) && (op.code() == C::ImageQueryLod || op.entry().is_some_and(says_so))
}

#[rustfmt::skip]
fn stages_of_operation(view: View<'_>, op: Op, operands: &[Operand]) -> Stages {
    let first = operands.first().copied().unwrap_or(Operand::Literal(0));
    let named = |prefix| op.entry().is_some_and(|entry| entry.name().starts_with(prefix));
    match op.code() {
        C::Kill | C::TerminateInvocation | C::DemoteToHelperInvocation | C::IsHelperInvocationEXT
        | C::BeginInvocationInterlockEXT | C::EndInvocationInterlockEXT | C::ColorAttachmentReadEXT
        | C::DepthAttachmentReadEXT | C::StencilAttachmentReadEXT => FRAGMENT,
        C::ImageRead if view.module.as_image(view.type_of(first)).is_some_and(|it| it.dim == Dim::SubpassData) => FRAGMENT,
        C::EmitVertex | C::EndPrimitive | C::EmitStreamVertex | C::EndStreamPrimitive => of(Model::Geometry),
        C::ControlBarrier if view.module.number(first) == Some(Scope::Workgroup.0) => {
            WORKGROUPS | of(Model::TessellationControl)
        }
        C::TraceRayKHR | C::TraceNV | C::TraceMotionNV | C::TraceRayMotionNV => TRACERS,
        C::ExecuteCallableKHR | C::ExecuteCallableNV => TRACERS | of(Model::CallableKHR),
        C::ReportIntersectionKHR => of(Model::IntersectionKHR),
        C::IgnoreIntersectionKHR | C::TerminateRayKHR | C::IgnoreIntersectionNV | C::TerminateRayNV => of(Model::AnyHitKHR),
        C::EmitMeshTasksEXT => of(Model::TaskEXT),
        C::SetMeshOutputsEXT => of(Model::MeshEXT),
        C::WritePackedPrimitiveIndices4x8NV => of(Model::MeshNV),
        C::Store if view.module.storage_class(view.type_of(first)) == Some(S::HitAttributeKHR) => of(Model::IntersectionKHR),
        // What follows goes by name, which is slow.
        _ if !op.effects().contains(Effects::CONVERGENT) => ANY,
        _ if matches!(op, Op::Std(op) if (G::InterpolateAtCentroid..=G::InterpolateAtOffset).contains(&op.get())) => FRAGMENT,
        _ if takes_derivatives(op) => FRAGMENT | WORKGROUPS,
        _ if named("OpReorderThread") => of(Model::RayGenerationKHR),
        _ if named("OpHitObject") => TRACERS,
        _ => ANY,
    }
}

fn stages_of_class(class: S) -> Stages {
    match class {
        S::Workgroup => WORKGROUPS,
        S::Output => !(of(Model::GLCompute) | RAYS),
        S::TileImageEXT => FRAGMENT,
        S::TaskPayloadWorkgroupEXT => TASK_OR_MESH,
        S::RayPayloadKHR | S::HitObjectAttributeNV | S::HitObjectAttributeEXT => TRACERS,
        S::IncomingRayPayloadKHR => HITS | of(Model::MissKHR),
        S::HitAttributeKHR => HITS | of(Model::IntersectionKHR),
        S::CallableDataKHR => TRACERS | of(Model::CallableKHR),
        S::IncomingCallableDataKHR => of(Model::CallableKHR),
        S::ShaderRecordBufferKHR => RAYS,
        _ => ANY,
    }
}

#[rustfmt::skip]
fn stages_of_built_in(built_in: B) -> Stages {
    match built_in {
        B::VertexIndex | B::InstanceIndex | B::BaseVertex | B::BaseInstance => of(Model::Vertex),
        B::TessCoord => of(Model::TessellationEvaluation),
        B::Position | B::PointSize => !(FRAGMENT | of(Model::GLCompute) | RAYS),
        B::FragCoord | B::PointCoord | B::FrontFacing | B::SampleId | B::SamplePosition | B::SampleMask | B::FragDepth
        | B::HelperInvocation => FRAGMENT,
        B::NumWorkgroups | B::WorkgroupId | B::LocalInvocationId | B::GlobalInvocationId | B::LocalInvocationIndex
        | B::NumSubgroups | B::SubgroupId => WORKGROUPS,
        B::LaunchIdKHR | B::LaunchSizeKHR => RAYS,
        _ => ANY,
    }
}

impl<'a> Verifier<'a> {
    /// `readable` tells the functions whose instructions are safe to look at.
    pub(super) fn reachable_code(&mut self, readable: &[bool]) {
        let module = self.module;
        let mut stages = self.entry_points();
        let is_linked = |function: Func| {
            module.has_decoration(module.functions[function].decorations, Decoration::LinkageAttributes)
        };
        let roots: Vec<_> = module.functions.keys().filter(|&it| stages[it.index()] != 0 || is_linked(it)).collect();
        let built_ins: Vec<_> = module.globals.values().map(|global| module.built_in(global.decorations)).collect();
        for function in self.callees_first(&roots, readable).into_iter().rev().filter(|it| readable[it.index()]) {
            let has_code = !module.functions[function].is_imported() || is_linked(function);
            self.require(
                Site::Declaration(Operand::Function(function)),
                has_code,
                "it has no code and is not imported",
            );
            let callers = stages[function.index()];
            self.calls(function, readable).for_each(|(_, callee)| stages[callee.index()] |= callers);
            self.stage_rules(function, callers, &built_ins);
        }
    }

    /// Returns the stages that start at each function.
    fn entry_points(&mut self) -> Vec<Stages> {
        let module = self.module;
        let mut stages = vec![0; module.functions.len()];
        let mut names = FxHashSet::default();
        let has_size = module.constants.values().any(|it| module.built_in(it.decorations) == Some(B::WorkgroupSize));
        for (index, entry) in module.entry_points.iter().enumerate() {
            let (site, stage) = (Site::EntryPoint(index), of(entry.stage));
            let is_new = names.insert((entry.stage, module.string(entry.name)));
            self.require(site, is_new, "two entry points of one stage have the same name");
            let known = &mut stages[entry.function.index()];
            if *known & stage != 0 {
                continue;
            }
            let has = |modes: &[Mode]| modes.iter().any(|&mode| module.mode(entry.function, mode).is_some());
            *known |= stage;
            if stage & WORKGROUPS != 0 && !has(&[Mode::DerivativeGroupQuadsKHR, Mode::DerivativeGroupLinearKHR]) {
                *known |= NO_DERIVATIVES;
            }
            if entry.stage == Model::GLCompute {
                let is_sized = has_size || has(&[Mode::LocalSize, Mode::LocalSizeId, Mode::TileShadingRateQCOM]);
                self.require(site, is_sized, "a compute shader needs a workgroup size: the mode LocalSize");
            } else if entry.stage == Model::Fragment {
                let has_origin = has(&[Mode::OriginUpperLeft, Mode::OriginLowerLeft]);
                self.require(site, has_origin, "a fragment shader needs an origin: the mode OriginUpperLeft");
            }
        }
        stages
    }

    /// The position and callee of each call in a function.
    fn calls(&self, function: Func, readable: &[bool]) -> impl Iterator<Item = (usize, Func)> + use<'a> {
        let body = &self.module.functions[function].body;
        let order = if readable[function.index()] { &body.order[..] } else { &[] };
        let calls = order.iter().enumerate().filter(|&(_, &local)| names_functions(body[local].op.code()));
        calls.flat_map(|(position, &local)| {
            body.operands(local).iter().filter_map(move |operand| match operand {
                Operand::Function(callee) => Some((position, *callee)),
                _ => None,
            })
        })
    }

    /// The functions that `roots` reach, each after those that it calls. Reports each call that closes a cycle.
    fn callees_first(&mut self, roots: &[Func], readable: &[bool]) -> Vec<Func> {
        // `None` until a function is met, then whether it is on the stack.
        let mut running = vec![None; readable.len()];
        let (mut order, mut stack) = (Vec::new(), Vec::new());
        for &root in roots {
            let mut met = Some(root);
            loop {
                if let Some(function) = met.take().filter(|it| running[it.index()].is_none()) {
                    running[function.index()] = Some(true);
                    stack.push((function, self.calls(function, readable)));
                }
                let Some((caller, calls)) = stack.last_mut() else { break };
                if let Some((position, callee)) = calls.next() {
                    let site = Site::Instruction(*caller, position);
                    let closes_cycle = running[callee.index()] == Some(true);
                    self.require(site, !closes_cycle, "this call is recursive, which a shader cannot be");
                    met = Some(callee);
                } else {
                    running[caller.index()] = Some(false);
                    order.push(*caller);
                    stack.pop();
                }
            }
        }
        order
    }

    fn stage_rules(&mut self, function: Func, stages: Stages, built_ins: &[Option<B>]) {
        let (module, body) = (self.module, &self.module.functions[function].body);
        let refused = |allowed: Stages| MODELS.get((stages & !allowed).trailing_zeros() as usize);
        for (position, &local) in body.order.iter().enumerate() {
            let (site, op, operands) = (Site::Instruction(function, position), body[local].op, body.operands(local));
            if let Some(stage) = refused(stages_of_operation(View { module, body }, op, operands)) {
                self.fail(site, format!("a {stage} shader reaches this {op}, which that stage cannot run"));
            } else if stages & NO_DERIVATIVES != 0 && takes_derivatives(op) {
                self.fail(site, "outside a fragment shader, derivatives need a DerivativeGroup mode");
            }
            // Debug information mentions variables without using them.
            for operand in operands.iter().filter(|_| !is_extended(op.code())) {
                let &Operand::Global(global) = operand else { continue };
                let (class, built_in) = (module.global_class(global), built_ins[global.index()]);
                if let Some(stage) = refused(stages_of_class(class)) {
                    self.fail(site, format!("a {stage} shader reaches this, but that stage has no {class} memory"));
                } else if let Some((built_in, stage)) =
                    built_in.and_then(|it| Some((it, refused(stages_of_built_in(it))?)))
                {
                    self.fail(site, format!("a {stage} shader reaches this, but that stage has no {built_in}"));
                }
            }
        }
    }
}
