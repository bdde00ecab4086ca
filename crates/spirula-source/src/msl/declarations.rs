//! Structs and constants, and the whole text in order.

use std::ops::Range;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirula_grammar::ExecutionMode as M;
use spirula_ir::{Type, TypeKind};

use super::layout::Spot;
use super::{MetalVersion, Platform, Printer};
use crate::print::prelude::*;

/// Where some pieces of the text stand on the page.
type Pieces = SmallVec<[Range<usize>; 8]>;

impl Printer<'_> {
    /// Each step may mention what a later one declares.
    pub(super) fn assemble(&mut self) {
        let [interface, head, body] = self.entry_function();
        let mut code = Pieces::new();
        for printed in std::mem::take(&mut self.state.needs.printed) {
            let needs =
                self.piece(|this| this.each_need(printed.function, printed.has_parameters, Self::parameter_for));
            [printed.head, needs, printed.body].into_iter().for_each(|piece| code.push(piece));
        }
        let constants = self.constants();
        let (forward, structs) = self.structs();
        let start = self.piece(|this| {
            this.preamble();
            this.define_helpers();
        });
        self.is_too_long();
        let draft = self.state.out.turn(0);
        for pieces in [&[start, forward][..], &structs, &constants, &[interface], &code, &[head, body]] {
            pieces.iter().for_each(|piece| self.state.out.bytes.extend_from_slice(&draft[piece.clone()]));
        }
    }

    /// Where the text that `write` writes stands.
    fn piece(&mut self, write: impl FnOnce(&mut Self)) -> Range<usize> {
        let start = self.here();
        write(self);
        start..self.here()
    }

    /// The first line is the command that compiles it.
    fn preamble(&mut self) {
        let forbids_contraction = self.state.survey.forbids_contraction;
        let mut is_exact = self.state.survey.tests_for_nan || forbids_contraction;
        self.state.out.offset = self.entry.offset;
        for &(mode, _) in &self.module.functions[self.entry.function].modes {
            match mode {
                M::SignedZeroInfNanPreserve | M::FPFastMathDefault => is_exact = true,
                M::DenormPreserve | M::DenormFlushToZero => self.warn("Metal treats denormals as it likes"),
                M::RoundingModeRTZ
                | M::PixelCenterInteger
                | M::OriginLowerLeft
                | M::Xfb
                | M::ShadingRateInterlockOrderedEXT
                | M::ShadingRateInterlockUnorderedEXT => self.refuse(format_args!("the mode {mode}")),
                _ => {}
            }
        }
        let (sdk, system) = match self.options.platform {
            Platform::MacOs => ("macosx", "macos-"),
            Platform::Ios => ("iphoneos", "ios-"),
        };
        let version = self.state.version;
        let mut profile = String::with_capacity(16) + if version < MetalVersion(30) { system } else { "" } + "metal";
        profile.extend([b'0' + version.0 / 10, b'.', b'0' + version.0 % 10].map(char::from));
        self.put_all(["// xcrun -sdk ", sdk, " metal -std=", &profile]);
        self.state.bindings.profile = Some(profile);
        if is_exact {
            self.put(" -fno-fast-math");
            self.warn("the shader tests for NaN or asks for exact arithmetic, so compile it without fast math");
        }
        if self.state.is_invariant {
            self.put(" -fpreserve-invariance");
            self.warn("the position is only invariant if the shader is compiled to preserve invariance");
        }
        self.put("\n\n#include <metal_stdlib>\n");
        self.put(if forbids_contraction { "#pragma STDC FP_CONTRACT OFF\n" } else { "" });
        self.put("using namespace metal;\n\n");
    }

    /// A constant's parts were made before it.
    fn constants(&mut self) -> Vec<Range<usize>> {
        let mut texts = Vec::new();
        while let Some(constant) = self.state.constants.pop().filter(|_| !self.is_too_long()) {
            texts.push((constant, self.piece(|this| this.declare_constant(constant))));
        }
        if texts.is_empty() {
            return Vec::new();
        }
        texts.sort_unstable_by_key(|it| it.0);
        let (first, last) = (self.piece(Self::declare_function_constants), self.piece(|this| this.put("\n")));
        [first].into_iter().chain(texts.into_iter().map(|it| it.1)).chain([last]).collect()
    }

    /// A struct is deeper than its parts. Those that pointers lead to are announced first.
    fn structs(&mut self) -> (Range<usize>, Pieces) {
        let mut texts = SmallVec::<[_; 8]>::new();
        while let Some((ty, is_stored)) = self.state.structs.pop().filter(|_| !self.is_too_long()) {
            let text = self.piece(|this| this.declare_struct(ty, is_stored));
            texts.push(((self.module.type_depth(ty), ty, is_stored), text));
        }
        texts.sort_unstable_by_key(|it| it.0);
        let forward = self.piece(|this| {
            if this.state.has_pointers && !texts.is_empty() {
                for &((_, ty, is_stored), _) in &texts {
                    this.put("struct ");
                    this.struct_name(ty, is_stored);
                    this.put(";\n");
                }
                this.put("\n");
            }
        });
        (forward, texts.into_iter().map(|it| it.1).collect())
    }

    fn declare_struct(&mut self, ty: Type, is_stored: bool) {
        let TypeKind::Struct(id) = self.module.kind(ty) else { return };
        self.state.out.offset = self.module.type_offset(ty);
        self.put("struct ");
        self.struct_name(ty, is_stored);
        self.state.out.open();
        self.state.elaborates = self.hides_a_struct(ty);
        if is_stored {
            self.stored_members(ty, id.index());
        } else {
            for (index, member) in self.module.members(ty).iter().enumerate() {
                self.member(ty, index, |this| match this.module.kind(member.ty) {
                    TypeKind::Array { element, length: None, .. } => this.type_name(element),
                    TypeKind::RayQuery => this.refuse("a ray query in a struct"),
                    _ => this.type_name(member.ty),
                });
            }
        }
        self.state.elaborates = false;
        self.close(";\n\n");
    }

    /// Whether a member has the name of a struct that this one's members are declared by.
    fn hides_a_struct(&mut self, ty: Type) -> bool {
        let module = self.module;
        let inner = |&ty: &Type| module.pointee(ty).or(Some(module.innermost_element(ty)).filter(|&it| it != ty));
        let names = self.spelled(|this| {
            for member in module.members(ty).iter().filter(|it| !module.is_numeric(it.ty)) {
                let named =
                    std::iter::successors(Some(member.ty), inner).last().filter(|&it| module.as_struct(it).is_some());
                if let Some(named) = named {
                    this.name(this.state.symbols.types[named.index()].name);
                    this.put(" ");
                }
            }
        });
        if names.is_empty() {
            return false;
        }
        let names: FxHashSet<_> = names.as_bytes().split(|&it| it == b' ').collect();
        (0..module.members(ty).len()).any(|index| {
            let name = self.piece(|this| this.member_name(ty, index));
            let hides = names.contains(&self.state.out.bytes[name.clone()]);
            self.state.out.bytes.truncate(name.start);
            hides
        })
    }

    fn stored_members(&mut self, ty: Type, id: usize) {
        let module = self.module;
        if self.state.layouts.extent(module, Spot::anywhere(ty)).is_none() {
            let name = module.type_name(ty);
            return self.refuse(format_args!("the layout of {name}, whose members overlap or are not aligned"));
        }
        for position in 0..module.members(ty).len() {
            let layouts = &self.state.layouts;
            let field = layouts.fields(id)[position];
            let spot = layouts.step(module, Spot::anywhere(ty), Some(field.index));
            if layouts.extent(module, spot).is_some_and(|it| it.size == 0) {
                continue;
            }
            if field.padding > 0 {
                self.line(format_args!("uchar spirula_padding{position}[{}];", field.padding));
            }
            self.member(ty, field.index as usize, |this| this.stored_name(spot));
        }
    }

    fn member(&mut self, ty: Type, index: usize, type_name: impl FnOnce(&mut Self)) {
        let is_open =
            matches!(self.module.kind(self.module.members(ty)[index].ty), TypeKind::Array { length: None, .. });
        self.state.out.indent();
        type_name(self);
        self.put(" ");
        self.member_name(ty, index);
        if is_open {
            self.put("[1]");
        }
        self.put(";\n");
    }
}
