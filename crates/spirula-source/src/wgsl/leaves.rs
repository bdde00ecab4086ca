//! The scalars, vectors and built-ins that a stage takes and gives.
//!
//! WGSL has one scalar or vector at each location. Matrices, arrays and structs are therefore taken apart, and
//! variables that share a location are grouped.

use smallvec::SmallVec;
use spirula_grammar::{BuiltIn, Decoration as D, StorageClass};
use spirula_ir::{Decorations, Global, Operand, Type, TypeKind};

use super::Printer;
use super::statements::MAX_PARAMETERS;
use super::usage::part_bit;
use crate::bindings::{self, lazy::Entry, lazy::ShortText};
use crate::print::prelude::*;
use crate::print::{Base, OTHER};

#[derive(Clone, Copy, Default)]
pub(super) enum Sampling {
    #[default]
    Center,
    Centroid,
    Sample,
}

/// What the decorations on the way to a part have said.
#[derive(Clone, Copy, Default)]
pub(super) struct Qualifiers {
    pub(super) built_in: Option<BuiltIn>,
    pub(super) component: u32,
    /// The source for blending.
    pub(super) index: u32,
    pub(super) is_flat: bool,
    pub(super) is_linear: bool,
    pub(super) is_invariant: bool,
    pub(super) sampling: Sampling,
}

/// A built-in, or a scalar or vector at a location.
pub(super) struct Leaf {
    pub(super) global: Global,
    pub(super) path: SmallVec<[Operand; 2]>,
    pub(super) ty: Type,
    pub(super) location: u32,
    pub(super) qualifiers: Qualifiers,
}

impl Leaf {
    #[inline]
    fn copy(&self) -> Self {
        Self { path: if self.path.is_empty() { SmallVec::new() } else { self.path.clone() }, ..*self }
    }

    /// Leaves that have the same are one parameter or member.
    #[inline]
    pub(super) fn key(&self) -> (bool, u32, u32) {
        let built_in = self.qualifiers.built_in;
        (built_in.is_some(), built_in.map_or(self.location, |it| it.0), self.qualifiers.index)
    }
}

pub(super) type Leaves = SmallVec<[Leaf; 8]>;

pub(super) fn groups(leaves: &[Leaf]) -> impl Iterator<Item = &[Leaf]> {
    leaves.chunk_by(|a, b| a.key() == b.key())
}

impl Printer<'_> {
    /// The inputs that the shader reads, since WebGPU wants each to be given, and all of its outputs.
    pub(super) fn find_leaves(&mut self, inputs: &mut Leaves, outputs: &mut Leaves) {
        let module = self.module;
        let mut is_listed = SmallVec::<[bool; 64]>::from_elem(false, module.globals.len());
        module.entry_points[0].interface.iter().for_each(|it| is_listed[it.index()] = true);
        for (global, data) in module.globals.iter() {
            let is_output = match module.global_class(global) {
                StorageClass::Input if self.is_mentioned(global) => false,
                StorageClass::Output if self.is_mentioned(global) || is_listed[global.index()] => true,
                _ => continue,
            };
            self.page().offset = data.offset;
            let (path, ty, qualifiers) = (SmallVec::new(), module.contents(global), Qualifiers::default());
            let mut leaf = Leaf { global, path, ty, location: 0, qualifiers };
            self.take_apart(&mut leaf, data.decorations, if is_output { outputs } else { inputs });
            if let Some(location) = bindings::location(module, global) {
                let entry = if is_output { Entry::Output(location) } else { Entry::Input(location) };
                self.state.out.list(entry, self.state.symbols.listed_name(global), ShortText::new());
            }
        }
        for leaves in [inputs, outputs] {
            leaves.sort_by_key(|it| (it.key(), it.qualifiers.component));
        }
    }

    /// Moves `leaf` on to the next free location. Recursion is bounded by the depth of types.
    fn take_apart(&mut self, leaf: &mut Leaf, decorations: Decorations, leaves: &mut Leaves) {
        if leaves.len() >= MAX_PARAMETERS {
            return self.refuse(format_args!("more than {MAX_PARAMETERS} inputs or outputs"));
        }
        self.qualify(leaf, decorations);
        let (ty, qualifiers) = (leaf.ty, leaf.qualifiers);
        if let Some(built_in) = qualifiers.built_in {
            if self.is_needed(leaf, built_in) {
                leaves.push(leaf.copy());
            }
            return;
        }
        if self.shape(ty) != OTHER && self.shape(ty).base != Base::Bool {
            leaves.push(leaf.copy());
            return leaf.location = leaf.location.saturating_add(1);
        }
        let is_composite = self.module.is_aggregate(ty) || matches!(self.module.kind(ty), TypeKind::Matrix { .. });
        // Any number of empty parts would cost time and never reach the limit.
        let Some(count) = self.module.part_count(ty).filter(|&it| is_composite && (it > 0 || leaf.path.is_empty()))
        else {
            return self.refuse(format_args!("an input or output of type {}", self.module.type_name(ty)));
        };
        for index in 0..count {
            if self.page().has_failed() {
                return;
            }
            let decorations =
                self.module.members(ty).get(index as usize).map_or(Decorations::NONE, |it| it.decorations);
            (leaf.ty, leaf.qualifiers) = (self.module.part_type(ty, Some(index)).unwrap_or(Type::VOID), qualifiers);
            leaf.path.push(Operand::Literal(index));
            self.take_apart(leaf, decorations, leaves);
            leaf.path.pop();
        }
    }

    fn qualify(&mut self, leaf: &mut Leaf, decorations: Decorations) {
        let qualifiers = &mut leaf.qualifiers;
        for decoration in self.module.decorations(decorations) {
            let number = self.module.list(decoration.operands).first().and_then(|it| it.literal()).unwrap_or(0);
            match decoration.kind {
                D::Location => leaf.location = number,
                D::Component => qualifiers.component = number.min(4),
                D::Index => qualifiers.index = number,
                D::BuiltIn => qualifiers.built_in = Some(BuiltIn(number)),
                D::Flat => qualifiers.is_flat = true,
                D::NoPerspective => qualifiers.is_linear = true,
                D::Invariant => qualifiers.is_invariant = true,
                D::Centroid => qualifiers.sampling = Sampling::Centroid,
                D::Sample => qualifiers.sampling = Sampling::Sample,
                kind @ (D::PerVertexKHR | D::ExplicitInterpAMD) => self.refuse(format_args!("the decoration {kind}")),
                _ => {}
            }
        }
    }

    /// A built-in that is only declared is left out.
    fn is_needed(&self, leaf: &Leaf, built_in: BuiltIn) -> bool {
        let is_reached = match leaf.path.first().and_then(|it| it.literal()) {
            Some(member) => self.state.usage.of(leaf.global).parts & part_bit(member) != 0,
            None => self.is_mentioned(leaf.global),
        };
        built_in != BuiltIn::PointSize && (built_in == BuiltIn::Position || is_reached)
    }
}
