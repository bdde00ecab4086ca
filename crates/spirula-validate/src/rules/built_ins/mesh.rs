//! The built-ins that a `MeshEXT` entry point writes once for each primitive.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirula_grammar::{BuiltIn, Code, Decoration, ExecutionMode, ExecutionModel};

use super::Marked;
use super::table::Number;
use crate::fault::Check;
use crate::module::{EntryPoint, Inst, Module};
use crate::report::Report;
use crate::rules::operands::{BOOL, INT, Kind};

/// An attribute of primitives: its element, and Vulkan's rules for `PerPrimitiveEXT`, for its type and for its length.
/// The rule after that one is for the length of an array of blocks.
fn attribute(built_in: BuiltIn) -> Option<(Kind, [Number; 3])> {
    Some(match built_in {
        BuiltIn::CullPrimitiveEXT => (BOOL, [7038, 7036, 10589]),
        BuiltIn::Layer => (INT, [7039, 10592, 10593]),
        BuiltIn::PrimitiveId => (INT, [7040, 10595, 10596]),
        BuiltIn::PrimitiveShadingRateKHR => (INT, [7059, 10598, 10599]),
        BuiltIn::ViewportIndex => (INT, [7060, 10601, 10602]),
        _ => return None,
    })
}

/// A list of indices: the mode of its topology, and Vulkan's rules for that mode and for its length.
fn indices(built_in: BuiltIn) -> Option<(ExecutionMode, [Number; 2])> {
    Some(match built_in {
        BuiltIn::PrimitivePointIndicesEXT => (ExecutionMode::OutputPoints, [7042, 7046]),
        BuiltIn::PrimitiveLineIndicesEXT => (ExecutionMode::OutputLinesEXT, [7048, 7052]),
        BuiltIn::PrimitiveTriangleIndicesEXT => (ExecutionMode::OutputTrianglesEXT, [7054, 7058]),
        _ => return None,
    })
}

pub(super) fn is_per_primitive(built_in: BuiltIn) -> bool {
    attribute(built_in).is_some()
}

/// Those that mesh shaders use, by the id of the variable or the struct.
#[derive(Default)]
pub(super) struct Outputs<'a>(FxHashMap<u32, SmallVec<[Marked<'a>; 1]>>);

impl<'a> Outputs<'a> {
    /// Checks what does not depend on the entry point, and keeps the built-in for the rest.
    pub(super) fn add(&mut self, it: Marked<'a>) -> Check {
        if is_per_primitive(it.built_in) || indices(it.built_in).is_some() {
            self.0.entry(it.target.id()).or_default().push(it);
        }
        let Some((kind, [decoration, shape, _])) = attribute(it.built_in) else { return Ok(()) };
        let is_array = it.ty.array_length().is_some() && kind.admits(it.ty.element());
        let is_in_block = it.is_member() && it.target.module.is_decorated(it.target.id(), Decoration::Block);
        if !(is_array || (is_in_block && kind.admits(it.ty))) {
            let rest = format_args!("must be {kind} in a Block, or a fixed array of them, but is {}", it.ty);
            return Err(it.fault(it.target, "built-in.type", shape, rest));
        }
        if !it.has(Decoration::PerPrimitiveEXT)? {
            let rest = format_args!("must be decorated with PerPrimitiveEXT in a mesh shader");
            return Err(it.fault(it.target, "built-in.per-primitive", decoration, rest));
        }
        Ok(())
    }

    pub(super) fn check(&self, module: &'a Module<'a>, report: &mut Report) {
        for &entry_point in module.entry_points.iter().filter(|it| it.model == ExecutionModel::MeshEXT) {
            if !self.0.is_empty() && !report.is_full() {
                report.note(self.interface(module, entry_point));
            }
        }
    }

    fn interface(&self, module: &'a Module<'a>, entry_point: EntryPoint) -> Check {
        let mut culling = None;
        for variable in entry_point.interface(module).iter().map(|&id| module.def(id)) {
            let holders = [variable.id(), variable.data_type().without_arrays().id()];
            for &it in holders.iter().filter_map(|id| self.0.get(id)).flatten() {
                module.spend(1)?;
                if it.built_in == BuiltIn::CullPrimitiveEXT
                    && culling.replace(variable).is_some_and(|it| it != variable)
                {
                    let rest = format_args!("may stand only once in an entry point's interface");
                    return Err(it.fault(variable, "built-in.repeated", 10591, rest).see(entry_point));
                }
                fits(it, variable, entry_point)?;
            }
        }
        Ok(())
    }
}

/// Requires that it has the entry point's topology and number of primitives.
fn fits(it: Marked<'_>, variable: Inst<'_>, entry_point: EntryPoint) -> Check {
    let module = variable.module;
    let (array, number) = match (indices(it.built_in), attribute(it.built_in)) {
        (Some((mode, [number, _])), _) if !entry_point.has_mode(module, mode) => {
            let rest = format_args!("needs the execution mode {mode}");
            return Err(it.fault(variable, "built-in.execution-mode", number, rest).see(entry_point));
        }
        (Some((_, [_, number])), _) => (it.ty, number),
        (_, Some((_, [.., number]))) => (variable.data_type(), number + Number::from(it.ty.code() != Code::TypeArray)),
        _ => return Ok(()),
    };
    if !array.is_array() {
        let rest = format_args!("needs an element for each primitive, but {variable} is not an array");
        return Err(it.fault(variable, "built-in.primitive-count", number, rest));
    }
    match (array.array_length(), entry_point.mode(module, ExecutionMode::OutputPrimitivesEXT)) {
        (Some(length), Some(mode)) if length != mode.arg(2).into() => {
            let rest = format_args!("has room for {length} primitives, but OutputPrimitivesEXT is {}", mode.arg(2));
            Err(it.fault(variable, "built-in.primitive-count", number, rest).see(mode))
        }
        _ => Ok(()),
    }
}
