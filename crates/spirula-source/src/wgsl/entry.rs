//! Our `main`, which fills the inputs, calls the module's entry point, and returns the outputs.

use smallvec::SmallVec;
use spirula_grammar::{BuiltIn, ExecutionMode as M, ExecutionModel as Stage, StorageClass};
use spirula_ir::{ConstantKind, Global, Operand};

use super::built_ins::{SUPPLIED, SUPPLIED_NAME};
use super::leaves::{Leaf, Leaves, Qualifiers, Sampling, groups};
use super::types::held;
use super::{Directives, Printer};
use crate::bindings::SuppliedBuiltIn;
use crate::print::prelude::*;
use crate::print::{INT, OTHER, Precedence, Shape, UINT};

impl Printer<'_> {
    pub(super) fn entry_point(&mut self) {
        self.page().offset = self.module.entry_points[0].offset;
        self.check_modes();
        let (mut inputs, mut outputs) = (Leaves::new(), Leaves::new());
        self.find_leaves(&mut inputs, &mut outputs);
        let lacks_position =
            self.stage == Stage::Vertex && outputs.iter().all(|it| it.qualifiers.built_in != Some(BuiltIn::Position));
        let has_outputs = lacks_position || !outputs.is_empty();
        if has_outputs {
            self.output_struct(&outputs, lacks_position);
        }
        match self.stage {
            Stage::Vertex => self.put("@vertex\nfn main("),
            Stage::Fragment => self.put("@fragment\nfn main("),
            _ => self.workgroup_size(),
        }
        let is_parameter = |group: &&[Leaf]| group[0].qualifiers.built_in.is_none_or(|it| !SUPPLIED.contains(&it));
        let mut shapes = SmallVec::<[Shape; 8]>::new();
        for group in groups(&inputs).filter(is_parameter) {
            self.put("\n    ");
            shapes.push(self.field(group, false, false));
        }
        self.put(if shapes.is_empty() { ")" } else { "\n)" });
        self.put(if has_outputs { " -> Outputs {\n" } else { " {\n" });
        let mut shapes = shapes.into_iter();
        for group in groups(&inputs) {
            let shape = if is_parameter(&group) { shapes.next() } else { None };
            group.iter().for_each(|leaf| self.fill_input(leaf, shape));
        }
        self.put("    shader_main(");
        self.passed_built_ins(self.main, false, false);
        self.put(");\n");
        if has_outputs {
            self.put(if lacks_position && outputs.is_empty() {
                "    return Outputs(vec4f()"
            } else {
                "    return Outputs("
            });
            self.commas(groups(&outputs), Self::output_value);
            self.put(if lacks_position && !outputs.is_empty() { ", vec4f());\n" } else { ");\n" });
        }
        self.put("}\n");
    }

    fn check_modes(&mut self) {
        for &(mode, _) in &self.module.functions[self.main].modes {
            match mode {
                M::OriginUpperLeft | M::LocalSize | M::LocalSizeId | M::DepthReplacing | M::FPFastMathDefault => {}
                M::DepthGreater | M::DepthLess | M::DepthUnchanged => {}
                M::EarlyFragmentTests if self.has_fragment_effects() => {
                    self.refuse("early fragment tests in a shader that discards, or writes more than colors")
                }
                M::EarlyFragmentTests => {}
                M::DenormPreserve | M::DenormFlushToZero | M::SignedZeroInfNanPreserve | M::RoundingModeRTE => {
                    self.warn(format!("WGSL has no control over floats, so the mode {mode} is left out"))
                }
                _ => self.refuse(format_args!("the mode {mode}")),
            }
        }
    }

    /// Whether it would show if the depth and stencil tests came after the shader.
    fn has_fragment_effects(&self) -> bool {
        let (module, usage) = (self.module, &self.state.usage);
        let shows = |global: Global| match module.global_class(global) {
            StorageClass::Output => module.built_in(module.globals[global].decorations).is_some(),
            class => class != StorageClass::Private,
        };
        usage.discards || module.globals.keys().any(|it| usage.of(it).is_written && shows(it))
    }

    fn workgroup_size(&mut self) {
        let module = self.module;
        let constant =
            module.constants.values().find(|it| module.built_in(it.decorations) == Some(BuiltIn::WorkgroupSize));
        let mode = || module.mode(self.main, M::LocalSize).or(module.mode(self.main, M::LocalSizeId));
        let sizes = constant.map_or_else(mode, |it| {
            matches!(it.kind, ConstantKind::Composite(_)).then(|| module.list(it.kind.operands()))
        });
        let Some(sizes @ [_, _, _]) = sizes else { return self.refuse("a workgroup size that is not three numbers") };
        self.put("@compute @workgroup_size(");
        self.commas(sizes, |this, &size| match module.number(size) {
            Some(number @ 1..=0xffff) => this.page().number(number),
            Some(_) => this.refuse("a workgroup size that is not from 1 to 65,535"),
            None => this.value_as(size, UINT, Precedence::Lowest),
        });
        self.put(")\nfn main(");
    }

    fn output_struct(&mut self, outputs: &[Leaf], lacks_position: bool) {
        let blends = outputs.iter().any(|it| it.qualifiers.index != 0);
        if blends {
            self.state.directives |= Directives::DUAL_SOURCE_BLENDING;
            let colors: Vec<_> = outputs.iter().filter(|it| it.qualifiers.built_in.is_none()).collect();
            if !matches!(colors[..], [a, b] if (a.key(), b.key(), a.ty) == ((false, 0, 0), (false, 0, 1), b.ty)) {
                self.refuse("blending of two sources, other than two of one type at location 0");
            }
        }
        self.put("struct Outputs {");
        for group in groups(outputs) {
            self.put("\n    ");
            self.field(group, true, blends);
        }
        self.put(if lacks_position { "\n    @builtin(position) position: vec4f,\n}\n\n" } else { "\n}\n\n" });
    }

    /// Declares a parameter or a member, and returns its shape.
    fn field(&mut self, group: &[Leaf], is_output: bool, blends: bool) -> Shape {
        let leaf = &group[0];
        self.page().offset = self.module.globals[leaf.global].offset;
        let shape = match leaf.qualifiers.built_in {
            Some(BuiltIn::ClipDistance) if is_output && self.module.part_count(leaf.ty).is_some_and(|it| it <= 8) => {
                self.state.directives |= Directives::CLIP_DISTANCES;
                self.put("@builtin(clip_distances) clip_distances: ");
                self.type_name(leaf.ty);
                self.put(",");
                return OTHER;
            }
            Some(built_in) => {
                let Some((name, shape)) = self.built_in(built_in, is_output) else { return OTHER };
                self.put(if leaf.qualifiers.is_invariant && name == "position" {
                    "@invariant @builtin("
                } else {
                    "@builtin("
                });
                self.put(name);
                self.put(") ");
                shape
            }
            None => self.location(group, is_output, blends),
        };
        self.field_name(leaf, is_output);
        self.put(": ");
        self.shape_name(shape);
        self.put(",");
        shape
    }

    /// No name from the module has this form.
    fn field_name(&mut self, leaf: &Leaf, is_output: bool) {
        let (is_built_in, number, index) = leaf.key();
        self.put("_");
        self.page().char(match is_built_in {
            true => 'b',
            false if index > 0 => 's',
            false => ['i', 'o'][usize::from(is_output)],
        });
        self.page().number(number);
    }

    fn location(&mut self, group: &[Leaf], is_output: bool, blends: bool) -> Shape {
        let (Leaf { location, qualifiers, .. }, shape) = (&group[0], self.joint_shape(group, is_output));
        if *location > i32::MAX as u32 {
            self.refuse("a location above 2,147,483,647");
        }
        self.put("@location(");
        self.page().number(*location);
        self.put(") ");
        if blends {
            self.put(["@blend_src(0) ", "@blend_src(1) "][usize::from(qualifiers.index > 0)]);
        }
        match (qualifiers.is_linear, qualifiers.sampling) {
            _ if (self.stage == Stage::Vertex) != is_output => {}
            _ if qualifiers.is_flat || shape.sign().is_some() => self.put("@interpolate(flat) "),
            (false, Sampling::Center) => {}
            (is_linear, sampling) => {
                self.put(if is_linear { "@interpolate(linear, " } else { "@interpolate(perspective, " });
                self.put(["center", "centroid", "sample"][sampling as usize]);
                self.put(") ");
            }
        }
        shape
    }

    /// The vector that holds all the leaves of a location.
    fn joint_shape(&mut self, group: &[Leaf], is_output: bool) -> Shape {
        let first = held(self.shape(group[0].ty));
        if let [Leaf { qualifiers: Qualifiers { component: 0, .. }, .. }] = group {
            return first;
        }
        let (first, mut lanes) = (first.times(1), 0);
        for leaf in group {
            let (own, start) = (held(self.shape(leaf.ty)), leaf.qualifiers.component);
            if own.times(1).signed(first.sign()) != first || start + own.lanes > 4 || is_output && start < lanes {
                self.refuse("variables that share a location, and overlap or differ in type");
            }
            lanes = lanes.max(start + own.lanes).min(4);
        }
        first.times(lanes)
    }

    /// Writes the leaf's place, and returns its shape. Of a mask, only the first word counts.
    fn leaf(&mut self, leaf: &Leaf) -> Shape {
        self.global_name(leaf.global);
        let mut ty = self.module.contents(leaf.global);
        if !leaf.path.is_empty() {
            ty = self.parts(ty, &leaf.path);
        }
        if leaf.qualifiers.built_in == Some(BuiltIn::SampleMask) {
            ty = self.parts(ty, &[Operand::Literal(0)]);
        }
        self.shape(ty)
    }

    /// Sets an input from the parameter of this shape, or else from what the application supplies.
    fn fill_input(&mut self, leaf: &Leaf, parameter: Option<Shape>) {
        self.put("    ");
        if self.state.passed.contains(leaf.global) {
            self.put("let ");
        }
        let own = self.leaf(leaf);
        self.put(" = ");
        match (parameter, leaf.qualifiers.built_in) {
            (Some(shape), _) => self.convert(shape.times(own.lanes), own, Precedence::Or, |this, _| {
                this.field_name(leaf, false);
                if own.lanes < shape.lanes {
                    this.put(".");
                    (0..own.lanes).for_each(|lane| this.lane(leaf.qualifiers.component + lane));
                }
            }),
            (_, Some(BuiltIn::BaseVertex | BuiltIn::BaseInstance)) if self.options.zero_base => self.zero(leaf.ty),
            (_, built_in) => {
                let lane = SUPPLIED.iter().position(|&it| Some(it) == built_in).unwrap_or(0);
                let name = format!("{SUPPLIED_NAME}.{}", &"xyzw"[lane..=lane]);
                self.convert(INT, own, Precedence::Or, |this, _| this.put(&name));
                self.state.bindings.built_ins.push(SuppliedBuiltIn::new(name, SUPPLIED[lane], false));
            }
        }
        self.put(";\n");
    }

    fn output_value(&mut self, group: &[Leaf]) {
        let first = &group[0];
        if first.qualifiers.built_in == Some(BuiltIn::SampleMask) {
            return self.construct(UINT, |this| _ = this.leaf(first));
        }
        if first.qualifiers.built_in.is_some() || group.len() == 1 && first.qualifiers.component == 0 {
            self.leaf(first);
            return;
        }
        let (shape, mut lanes) = (self.joint_shape(group, true), 0);
        self.construct(shape, |this| {
            this.commas(group, |this, leaf| {
                let (own, start) = (held(this.shape(leaf.ty)), leaf.qualifiers.component);
                if start > lanes {
                    this.splat(shape.times(start - lanes), 0, Precedence::Lowest);
                    this.put(", ");
                }
                this.convert(own, shape.times(own.lanes), Precedence::Lowest, |this, _| _ = this.leaf(leaf));
                lanes = start + own.lanes;
            });
        });
    }
}
