//! What the passes need to know about a module's types, globals and modes. None of them changes it.

use spirula_grammar::{BuiltIn, Capability, Decoration, ExecutionMode, StorageClass};
use spirula_ir::{Decorations, Global, Module, Operand, Type, TypeKind};

/// What a type holds, at any depth.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    /// How many parts it has that are neither arrays nor structs. It saturates.
    pub(super) leaves: u32,
    /// Something other than Booleans and numbers that the module may compute with. An 8- or 16-bit type can be
    /// enabled only for loads, stores and conversions, and then no constant or selection may have it.
    pub(super) is_inert: bool,
    /// A handle, a logical pointer or a type of an extension, none of which can cross an exit.
    pub(super) is_opaque: bool,
    /// A volatile or coherent member.
    pub(super) is_guarded: bool,
}

/// Who else may touch a global's memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sharing {
    /// It holds one value for as long as the invocation runs.
    ReadOnly,
    /// Only stores, or other invocations by way of a barrier or an atomic, change it.
    Plain,
    /// It is volatile or coherent, so each access stays as it is.
    Guarded,
}

pub(super) struct Facts {
    aggregates: Vec<Traits>,
    globals: Vec<Sharing>,
    /// Whether anything is decorated as volatile or coherent.
    pub(super) has_guarded: bool,
    /// Whether floats round to the nearest and may keep their denormals, as the evaluator has them.
    pub(super) has_default_floats: bool,
    /// Whether the module computes with 8-bit integers, 16-bit integers and 16-bit floats.
    small: [bool; 3],
}

pub(super) fn is_guarded(module: &Module, decorations: Decorations) -> bool {
    module.decorations(decorations).iter().any(|it| matches!(it.kind, Decoration::Volatile | Decoration::Coherent))
}

impl Facts {
    pub(super) fn new(module: &Module) -> Self {
        let mut modes = module.functions.values().flat_map(|function| &function.modes);
        let mut facts = Self {
            aggregates: vec![Traits::default(); module.type_count()],
            globals: Vec::with_capacity(module.globals.len()),
            has_guarded: false,
            has_default_floats: !modes
                .any(|mode| matches!(mode.0, ExecutionMode::RoundingModeRTZ | ExecutionMode::DenormFlushToZero)),
            small: [Capability::Int8, Capability::Int16, Capability::Float16]
                .map(|capability| module.declared_capabilities.contains(&capability)),
        };
        for &declaration in module.declarations() {
            if let Operand::Type(ty) = declaration
                && module.is_aggregate(ty)
            {
                facts.aggregates[ty.index()] = facts.gather(module, ty);
                facts.has_guarded |= facts.aggregates[ty.index()].is_guarded;
            }
        }
        for global in module.globals.keys() {
            let sharing = facts.classify(module, global);
            facts.globals.push(sharing);
            facts.has_guarded |= sharing == Sharing::Guarded;
        }
        facts.has_guarded |= module.functions.values().any(|function| {
            let is_marked = |&local: &_| is_guarded(module, function.body.notes(local).decorations);
            function.body.order.iter().any(is_marked)
        });
        facts
    }

    fn gather(&self, module: &Module, ty: Type) -> Traits {
        if let TypeKind::Array { element, .. } = module.kind(ty) {
            let traits = self.traits(module, element);
            return Traits {
                leaves: traits.leaves.saturating_mul(module.part_count(ty).unwrap_or(u32::MAX)),
                ..traits
            };
        }
        module.members(ty).iter().fold(Traits::default(), |all, member| {
            let one = self.traits(module, member.ty);
            Traits {
                leaves: all.leaves.saturating_add(one.leaves.max(1)),
                is_inert: all.is_inert | one.is_inert,
                is_opaque: all.is_opaque | one.is_opaque,
                is_guarded: all.is_guarded | one.is_guarded | is_guarded(module, member.decorations),
            }
        })
    }

    fn classify(&self, module: &Module, global: Global) -> Sharing {
        let (decorations, contents) = (module.globals[global].decorations, module.contents(global));
        let block = module.as_struct(module.innermost_element(contents));
        // These two change while the invocation runs, whether or not the module says so.
        let changes = matches!(module.built_in(decorations), Some(BuiltIn::HelperInvocation | BuiltIn::RayTmaxKHR));
        match module.global_class(global) {
            _ if changes || is_guarded(module, decorations) || self.traits(module, contents).is_guarded => {
                Sharing::Guarded
            }
            StorageClass::Input | StorageClass::PushConstant | StorageClass::UniformConstant => Sharing::ReadOnly,
            StorageClass::Uniform
                if block.is_some_and(|it| module.has_decoration(it.decorations, Decoration::Block)) =>
            {
                Sharing::ReadOnly
            }
            _ => Sharing::Plain,
        }
    }

    #[inline]
    pub(super) fn traits(&self, module: &Module, ty: Type) -> Traits {
        let leaf = |is_inert, is_opaque| Traits { leaves: 1, is_inert, is_opaque, is_guarded: false };
        match module.kind(ty) {
            TypeKind::Array { .. } | TypeKind::Struct(_) => self.aggregates[ty.index()],
            TypeKind::CooperativeMatrix { .. } => leaf(true, false),
            TypeKind::Pointer { class, .. } => leaf(true, class != StorageClass::PhysicalStorageBuffer),
            _ => match module.kind(module.component_type(ty)) {
                TypeKind::Bool | TypeKind::Int { bits: 32.., .. } | TypeKind::Float { bits: 32.., .. } => {
                    leaf(false, false)
                }
                TypeKind::Int { bits: 8, .. } => leaf(!self.small[0], false),
                TypeKind::Int { bits: 16, .. } => leaf(!self.small[1], false),
                TypeKind::Float { bits: 16, encoding: None } => leaf(!self.small[2], false),
                TypeKind::Int { .. } | TypeKind::Float { .. } => leaf(true, false),
                _ => leaf(true, true),
            },
        }
    }

    /// Whether constants and selections of this type can be made.
    #[inline]
    pub(super) fn is_computable(&self, module: &Module, ty: Type) -> bool {
        !self.traits(module, ty).is_inert
    }

    #[inline]
    pub(super) fn sharing(&self, global: Global) -> Sharing {
        self.globals[global.index()]
    }
}
