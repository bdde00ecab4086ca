//! The spelling of types.
//!
//! WGSL has no 8- or 16-bit integers, so they are held in 32 bits, always extended as their own sign says.

use spirula_ir::{Type, TypeKind};

use super::layout::{MAX_LENGTH, MAX_SIZE};
use super::{Directives, Printer};
use crate::print::prelude::*;
use crate::print::{Base, OTHER, Precedence, Shape, Types};

/// How deep WGSL's compilers let types nest.
const MAX_DEPTH: u16 = 100;

/// What arithmetic on a shape gives.
#[inline]
pub(super) fn held(shape: Shape) -> Shape {
    if shape.sign().is_some() { Shape { bits: 32, ..shape } } else { shape }
}

impl<'a> Types<'a> for Printer<'a> {
    #[inline]
    fn shape(&self, ty: Type) -> Shape {
        Some(Shape::of(self.module, ty)).filter(|it| it.bits <= 32).unwrap_or(OTHER)
    }

    #[inline]
    fn shape_name(&mut self, shape: Shape) {
        let (letter, bits) = match shape.base {
            Base::Float if shape.bits == 32 => (b'f', b"32"),
            Base::Int => (b'i', b"32"),
            Base::Uint => (b'u', b"32"),
            Base::Float => {
                self.state.directives |= Directives::F16;
                (if shape.lanes == 1 { b'f' } else { b'h' }, b"16")
            }
            Base::Bool => {
                let names = ["bool", "vec2<bool>", "vec3<bool>", "vec4<bool>"];
                return self.put(names[(shape.lanes as usize).wrapping_sub(1) % 4]);
            }
            _ => return self.refuse("an operation on this type"),
        };
        match shape.lanes {
            1 => self.page().bytes.extend_from_slice(&[letter, bits[0], bits[1]]),
            lanes => self.page().bytes.extend_from_slice(&[b'v', b'e', b'c', b'0' + lanes as u8, letter]),
        }
    }

    /// `shape(…)`, cut down to its width.
    #[inline]
    fn construct(&mut self, shape: Shape, inner: impl FnOnce(&mut Self)) {
        let is_narrow = held(shape) != shape;
        if is_narrow {
            self.put(if shape.base == Base::Int { "extractBits(" } else { "(" });
        }
        self.shape_name(shape);
        self.group(true, inner);
        if is_narrow {
            self.cut_down(shape);
        }
    }
}

impl Printer<'_> {
    fn cut_down(&mut self, shape: Shape) {
        if shape.base == Base::Int {
            self.put(if shape.bits == 8 { ", 0u, 8u" } else { ", 0u, 16u" });
        } else {
            self.put(" & ");
            self.splat(held(shape), (1 << shape.bits) - 1, Precedence::Unary);
        }
        self.put(")");
    }

    #[inline]
    pub(super) fn type_name(&mut self, ty: Type) {
        match self.shape(ty) {
            OTHER => self.composite_name(ty, false),
            shape => self.shape_name(shape),
        }
    }

    /// The type of something in memory, whose integers may be atomic.
    pub(super) fn stored_type(&mut self, ty: Type, is_atomic: bool) {
        match ty {
            _ if !is_atomic => self.type_name(ty),
            Type::I32 => self.put("atomic<i32>"),
            Type::U32 => self.put("atomic<u32>"),
            _ => self.composite_name(ty, true),
        }
    }

    fn composite_name(&mut self, ty: Type, is_atomic: bool) {
        match self.module.kind(ty) {
            _ if self.module.type_depth(ty) > MAX_DEPTH => {
                self.refuse(format_args!("types that nest more than {MAX_DEPTH} deep"))
            }
            TypeKind::Matrix { column, count: count @ 2..=4 } if self.shape(column).base == Base::Float => {
                let column = self.shape(column);
                self.state.directives.set(Directives::F16, column.bits == 16 || self.has(Directives::F16));
                let digit = |number: u32| b'0' + number as u8;
                let suffix = if column.bits == 16 { b'h' } else { b'f' };
                self.page().bytes.extend([b'm', b'a', b't', digit(count), b'x', digit(column.lanes), suffix]);
            }
            TypeKind::Struct(_) => self.aggregate_name(ty),
            TypeKind::Array { element, length, .. } => {
                self.put("array<");
                self.stored_type(element, is_atomic);
                if let Some(length) = length {
                    self.put(", ");
                    match self.module.scalar_bits(length.into()) {
                        Some(length @ 1..=MAX_LENGTH) => self.page().number(length),
                        None if self.module.constants[length].specialized => self.constant_name(length),
                        _ => self.refuse(format_args!("an array whose length is not from 1 to {MAX_LENGTH}")),
                    }
                }
                self.put(">");
                self.check_size(ty);
            }
            _ => self.refuse_type(ty),
        }
    }

    pub(super) fn check_size(&mut self, ty: Type) {
        if self.state.facts.layouts.extent(self.module, ty).size > MAX_SIZE {
            self.refuse("an array or a struct of 2 GiB or more");
        }
    }

    pub(super) fn has(&self, directives: Directives) -> bool {
        self.state.directives.contains(directives)
    }
}
