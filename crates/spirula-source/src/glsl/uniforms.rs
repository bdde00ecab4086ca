//! What becomes a plain uniform or a macro in OpenGL: push constants, blocks, built-ins and specialization constants.

use spirula_grammar::{BuiltIn, StorageClass};
use spirula_ir::limits::Budget;
use spirula_ir::{Global, MatrixLayout, Module, Operand, Stride, Type, TypeKind};
use spirula_passes::legalize::is_storage_buffer;

use super::features as f;
use super::{Printer, Profile};
use crate::bindings::{self, SuppliedBuiltIn, Uniform};
use crate::print::prelude::*;
use crate::print::{Base, INT, Precedence, Shape};

/// Whether a block is declared as a struct among the plain uniforms.
pub(super) fn is_loose(module: &Module, profile: Profile, global: Global) -> bool {
    match module.global_class(global) {
        StorageClass::PushConstant => profile.is_open_gl(),
        StorageClass::Uniform => !profile.has(f::UNIFORM_BLOCKS) && !is_storage_buffer(module, global),
        _ => false,
    }
}

/// The uniforms of one block, as they are being listed.
struct Listing {
    uniforms: Vec<Uniform>,
    /// The name of the current part.
    path: String,
    blocks: u32,
    budget: Budget,
}

impl Printer<'_> {
    pub(super) fn is_loose(&self, global: Global) -> bool {
        is_loose(self.module, self.profile, global)
    }

    pub(super) fn declare_loose_block(&mut self, global: Global) {
        let (ty, name) = (self.module.contents(global), self.state.symbols.globals[global.index()].name);
        self.put("uniform ");
        self.element_name(ty);
        self.put(" ");
        self.name(name);
        self.descriptor_dimensions(ty);
        self.put(";\n");
        self.map_resource((global, false), name);
        let (path, budget) = (
            self.spelled(|this| this.name(name)),
            std::mem::replace(&mut self.state.listing_budget, Budget::for_size(0)),
        );
        let mut listing = Listing { uniforms: Vec::new(), path, blocks: 0, budget };
        self.list_uniforms(&mut listing, ty, None, None);
        self.state.listing_budget = listing.budget;
        self.state
            .bindings
            .resources
            .last_mut()
            .into_iter()
            .for_each(|it| it.uniforms = std::mem::take(&mut listing.uniforms));
    }

    /// `offset` is `None` outside the block. Recursion is bounded by the depth of types.
    fn list_uniforms(&mut self, listing: &mut Listing, ty: Type, offset: Option<u32>, matrix: Option<MatrixLayout>) {
        let (module, length) = (self.module, listing.path.len());
        if listing.budget.spend(8 + length / 8, "").is_err() {
            return self.refuse("this many plain uniforms");
        }
        let (mut leaf, mut array) = (ty, None);
        if let TypeKind::Array { element, length: count, stride } = module.kind(ty) {
            let Some(count) = count.and_then(|count| module.default_bits(count)) else {
                return self.refuse("plain uniforms with an array whose length is computed");
            };
            let (count, stride) = (count as u32, if let Stride::Bytes(bytes) = stride { bytes } else { 0 });
            if module.is_aggregate(element) {
                for index in 0..count {
                    if self.state.out.has_failed() {
                        break;
                    }
                    listing.path += &format!("[{index}]");
                    self.list_uniforms(
                        listing,
                        element,
                        offset.map(|it| it.wrapping_add(index.wrapping_mul(stride))),
                        matrix,
                    );
                    listing.path.truncate(length);
                }
                return;
            }
            (leaf, array) = (element, Some((count, stride)));
        }
        if module.as_struct(leaf).is_none() {
            let (type_name, block) = (self.spelled(|this| this.element_name(leaf)), listing.blocks.saturating_sub(1));
            let mut uniform = Uniform::new(listing.path.clone(), type_name, block, offset.unwrap_or(0));
            (uniform.length, uniform.array_stride) = array.unzip();
            (uniform.matrix_stride, uniform.row_major) =
                (matrix.map(|it| it.stride), matrix.is_some_and(|it| it.row_major));
            listing.uniforms.push(uniform);
            return;
        }
        listing.blocks += u32::from(offset.is_none());
        for (index, member) in (0..).zip(module.members(ty)) {
            if self.state.out.has_failed() {
                break;
            }
            listing.path += &self.spelled(|this| this.part(ty, Operand::Literal(index)));
            self.list_uniforms(
                listing,
                member.ty,
                Some(offset.unwrap_or(0).wrapping_add(member.offset.unwrap_or(0))),
                member.matrix,
            );
            listing.path.truncate(length);
        }
    }

    /// Writes a built-in that OpenGL defines otherwise or leaves to the application, and returns whether it is one.
    pub(super) fn open_gl_built_in(&mut self, built_in: BuiltIn) -> bool {
        let (has_indices, has_bases) = (self.profile.has(f::VERTEX_INDEX), self.profile.has(f::DRAW_BASES));
        match built_in {
            BuiltIn::VertexIndex | BuiltIn::InstanceIndex if !has_indices => {
                self.construct(INT, |this| this.supplied(built_in, true))
            }
            BuiltIn::VertexIndex => self.put("gl_VertexID"),
            BuiltIn::InstanceIndex => {
                self.put("(gl_InstanceID + ");
                self.built_in_name(BuiltIn::BaseInstance, StorageClass::Input);
                self.put(")");
            }
            BuiltIn::BaseVertex | BuiltIn::BaseInstance if !has_bases => self.supplied(built_in, false),
            BuiltIn::DrawIndex if !has_bases => {
                self.require(f::DRAW_INDEX);
                self.put("gl_DrawIDARB");
            }
            BuiltIn::FragDepth if self.profile.is_legacy() => {
                self.require(f::FRAGMENT_DEPTH);
                self.put("gl_FragDepthEXT");
            }
            _ => return false,
        }
        true
    }

    fn supplied(&mut self, built_in: BuiltIn, is_attribute: bool) {
        let supplied = SuppliedBuiltIn::new(format!("spirula_{built_in}"), built_in, is_attribute);
        self.put(&supplied.name);
        if !self.state.bindings.built_ins.contains(&supplied) {
            self.state.bindings.built_ins.push(supplied);
        }
    }

    pub(super) fn declare_supplied_built_ins(&mut self) {
        for supplied in &self.state.bindings.built_ins {
            let declaration = if supplied.is_attribute { "attribute float " } else { "uniform int " };
            [declaration, &supplied.name, ";\n"].into_iter().for_each(|part| self.state.out.put(part));
        }
    }

    /// Writes the macro for a specialization id. The first use gives its type and default.
    pub(super) fn specialization_macro(&mut self, id: u32, shape: Shape, default: u64) {
        let (first, first_default) = *self.state.symbols.macros.entry(id).or_insert((shape, default));
        if first.signed(shape.sign()) != shape {
            self.refuse(format_args!("two specialization constants of different types with the id {id}"));
        } else if first_default != default {
            self.warn(format!(
                "the specialization constants with the id {id} have different defaults, so define {}",
                macro_name(id)
            ));
        }
        self.put(&macro_name(id));
    }

    /// The value of a specialization constant, which takes a macro with no suffix too.
    pub(super) fn specialized_value(&mut self, id: u32, shape: Shape, default: u64) {
        let is_plain = shape.base == Base::Bool
            || shape == INT && self.state.symbols.macros.get(&id).is_none_or(|it| it.0 == shape);
        if is_plain {
            self.specialization_macro(id, shape, default)
        } else {
            self.construct(shape, |this| this.specialization_macro(id, shape, default))
        }
    }

    pub(super) fn declare_macros(&mut self) {
        for (id, (shape, default)) in std::mem::take(&mut self.state.symbols.macros) {
            let name = macro_name(id);
            self.put(&format!("#ifndef {name}\n#define {name} "));
            self.scalar(shape, default, Precedence::Lowest);
            self.put("\n#endif\n");
            self.state.bindings.constants.push(bindings::Constant::new(id, Some(name)));
        }
    }
}

fn macro_name(id: u32) -> String {
    format!("SPIRULA_CONSTANT_{id}")
}
