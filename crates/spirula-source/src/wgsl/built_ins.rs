//! Built-in inputs and outputs, and the buffer for those that WGSL lacks.

use smallvec::SmallVec;
use spirula_grammar::{BuiltIn as B, ExecutionModel as Stage, StorageClass};
use spirula_ir::{Func, Global, Module, Operand};

use super::{Directives, Printer, refusal};
use crate::bindings::{Resource, ResourceKind};
use crate::print::prelude::*;
use crate::print::{BOOL, FLOAT, Shape, UINT};

/// What the application supplies, in the order of the lanes of one `vec4i`.
pub(super) const SUPPLIED: [B; 4] = [B::BaseVertex, B::BaseInstance, B::DrawIndex, B::ViewIndex];
pub(super) const SUPPLIED_NAME: &str = "spirula_built_ins";

impl Printer<'_> {
    /// WGSL's name and type for a built-in of this stage.
    pub(super) fn built_in(&mut self, built_in: B, is_output: bool) -> Option<(&'static str, Shape)> {
        if matches!(built_in, B::SubgroupSize | B::SubgroupLocalInvocationId | B::SubgroupId | B::NumSubgroups) {
            self.require_subgroups();
        }
        Some(match (self.stage, is_output, built_in) {
            (Stage::Vertex, false, B::VertexIndex) => ("vertex_index", UINT),
            (Stage::Vertex, false, B::InstanceIndex) => ("instance_index", UINT),
            (Stage::Vertex, true, B::Position) | (Stage::Fragment, false, B::FragCoord) => ("position", FLOAT.times(4)),
            (Stage::Fragment, false, B::FrontFacing) => ("front_facing", BOOL),
            (Stage::Fragment, false, B::SampleId) => ("sample_index", UINT),
            (Stage::Fragment, _, B::SampleMask) => ("sample_mask", UINT),
            (Stage::Fragment, true, B::FragDepth) => ("frag_depth", FLOAT),
            (Stage::Fragment, false, B::PrimitiveId) => {
                self.state.directives |= Directives::PRIMITIVE_INDEX;
                ("primitive_index", UINT)
            }
            (Stage::GLCompute, false, B::LocalInvocationId) => ("local_invocation_id", UINT.times(3)),
            (Stage::GLCompute, false, B::LocalInvocationIndex) => ("local_invocation_index", UINT),
            (Stage::GLCompute, false, B::GlobalInvocationId) => ("global_invocation_id", UINT.times(3)),
            (Stage::GLCompute, false, B::WorkgroupId) => ("workgroup_id", UINT.times(3)),
            (Stage::GLCompute, false, B::NumWorkgroups) => ("num_workgroups", UINT.times(3)),
            (Stage::GLCompute, false, B::SubgroupId) => ("subgroup_id", UINT),
            (Stage::GLCompute, false, B::NumSubgroups) => ("num_subgroups", UINT),
            (_, false, B::SubgroupSize) => ("subgroup_size", UINT),
            (_, false, B::SubgroupLocalInvocationId) => ("subgroup_invocation_id", UINT),
            _ => {
                self.refuse(format_args!("the built-in {built_in}"));
                return None;
            }
        })
    }

    /// WebGPU's points have a size of 1, so nothing else may be stored as the point size.
    #[inline]
    pub(super) fn check_point_size(&mut self, output: Global, pointer: Operand, value: Operand) {
        let (module, members) = (self.module, self.module.members(self.module.contents(output)));
        let is_size = |decorations| module.built_in(decorations) == Some(B::PointSize);
        let sets_size = match self.view().definition(pointer) {
            Some((_, _, &[Operand::Global(_), index, ..])) => {
                module.number(index).and_then(|it| members.get(it as usize)).is_some_and(|it| is_size(it.decorations))
            }
            Some(_) => false,
            // No block has more built-ins than this.
            None => {
                is_size(module.globals[output].decorations) || members.iter().take(32).any(|it| is_size(it.decorations))
            }
        };
        if sets_size && !self.options.ignore_point_size && module.scalar_bits(value) != Some(1f32.to_bits().into()) {
            self.fail(refusal("a point size other than 1").with_help("leave it out with --ignore-point-size"));
        }
    }

    /// Writes what follows `var`.
    pub(super) fn declare_supplied(&mut self) -> Resource {
        self.put_all(["<uniform> ", SUPPLIED_NAME, ": vec4i;\n"]);
        let mut resource = Resource::new(SUPPLIED_NAME.to_owned(), ResourceKind::UniformBuffer);
        resource.declared_as = Some("uniform".to_owned());
        resource
    }

    /// The further parameters of a function, or the arguments for them.
    pub(super) fn passed_built_ins(&mut self, function: Func, mut follows: bool, declares: bool) {
        if self.state.passed.globals.is_empty() {
            return;
        }
        for global in self.state.passed.of(function).collect::<SmallVec<[_; 4]>>() {
            self.put(if std::mem::replace(&mut follows, true) { ", " } else { "" });
            self.global_name(global);
            if declares {
                self.put(": ");
                self.type_name(self.module.contents(global));
            }
        }
    }
}

/// The built-ins that are the same for a whole workgroup. They go from function to function as arguments, since WGSL
/// takes no private variable to be uniform.
#[derive(Default)]
pub(super) struct Passed {
    globals: SmallVec<[Global; 4]>,
    /// For each function, a bit for each of those that it or its callees read.
    needs: Vec<u8>,
}

impl Passed {
    /// Each of the `functions` comes after those that it calls.
    pub(super) fn new(module: &Module, functions: &[Func]) -> Self {
        let is_uniform = |&global: &Global| {
            let built_in = module.built_in(module.globals[global].decorations);
            matches!(built_in, Some(B::WorkgroupId | B::NumWorkgroups | B::SubgroupSize | B::NumSubgroups))
                && module.global_class(global) == StorageClass::Input
        };
        let globals: SmallVec<_> = module.globals.keys().filter(is_uniform).take(8).collect();
        let mut needs = vec![0; module.functions.len()];
        for &function in functions {
            let body = &module.functions[function].body;
            for operand in body.order.iter().filter_map(|&it| body.operands(it).first()) {
                needs[function.index()] |= match *operand {
                    Operand::Global(global) => globals.iter().position(|&it| it == global).map_or(0, |it| 1 << it),
                    Operand::Function(callee) => needs[callee.index()],
                    _ => 0,
                };
            }
        }
        Self { globals, needs }
    }

    pub(super) fn contains(&self, global: Global) -> bool {
        self.globals.contains(&global)
    }

    #[inline]
    pub(super) fn of(&self, function: Func) -> impl Iterator<Item = Global> {
        self.globals.iter().enumerate().filter(move |it| self.needs[function.index()] >> it.0 & 1 != 0).map(|it| *it.1)
    }
}
