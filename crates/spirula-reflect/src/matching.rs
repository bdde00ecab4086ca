//! Checks each stage's inputs against the outputs of the stage before it, component by component.

use rustc_hash::FxHashMap;

use crate::pipeline::Shader;
use crate::print::plain;
use crate::{Conflict, Scalar, Stage, StageVariable};

/// Far more components than any device passes between two stages.
pub(crate) const MOST_STEPS: usize = 1 << 16;

/// A 32-bit component of a location.
type Slot = (u32, u32);

pub(crate) fn check(shaders: &[Shader<'_>], conflicts: &mut Vec<Conflict>) {
    use Stage::{Fragment, Geometry, Mesh, TessellationControl, TessellationEvaluation, Vertex};
    let of = |stage| shaders.iter().filter(move |shader| shader.entry.stage == stage);
    // With a choice of shaders for a stage, there is no telling which belong together.
    let only = |stage| of(stage).next().filter(|_| of(stage).count() == 1);
    let links: [(Stage, &[Stage]); 4] = [
        (TessellationControl, &[Vertex]),
        (TessellationEvaluation, &[TessellationControl]),
        (Geometry, &[TessellationEvaluation, Vertex]),
        (Fragment, &[Geometry, TessellationEvaluation, Mesh, Vertex]),
    ];
    for (stage, before) in links {
        let before = before.iter().copied().find(|&stage| of(stage).next().is_some());
        if let Some((writer, reader)) = before.and_then(only).zip(only(stage)) {
            let too_large = || vec![format!("the interface from {writer} to {reader} is too large to be checked")];
            let messages = mismatches(writer, reader).unwrap_or_else(too_large);
            conflicts.extend(
                messages.into_iter().map(|message| Conflict { modules: [writer.module, reader.module], message }),
            );
        }
    }
}

/// The slots of a variable, each with the type that lies there.
fn slots(shader: &Shader<'_>, variable: &StageVariable, steps: &mut usize) -> Option<Vec<(Slot, Scalar)>> {
    let mut parts = Vec::new();
    variable.parts(&shader.reflection.types, steps, &mut parts)?;
    let slots = parts.into_iter().flat_map(|part| {
        let (first, count) = (part.component % 4, part.components * part.scalar.bits().div_ceil(32));
        (first..first + count).map(move |at| ((part.location.saturating_add(at / 4), at % 4), part.scalar))
    });
    let mut slots: Vec<_> = slots.collect();
    slots.sort_unstable_by_key(|slot| slot.0);
    Some(slots)
}

fn mismatches(writer: &Shader<'_>, reader: &Shader<'_>) -> Option<Vec<String>> {
    let (mut steps, mut written) = (MOST_STEPS, FxHashMap::default());
    for output in &writer.entry.outputs {
        written.extend(slots(writer, output, &mut steps)?.into_iter().map(|(slot, scalar)| (slot, (output, scalar))));
    }
    let mut messages = Vec::new();
    for input in reader.entry.inputs.iter().filter(|input| input.used) {
        messages.extend(slots(reader, input, &mut steps)?.into_iter().find_map(|(slot, scalar)| {
            let (wanted, found) = match written.get(&slot) {
                None => (String::new(), "has no output there".to_owned()),
                Some(&(output, other)) if other != scalar => {
                    (format!(" as {scalar}"), format!("writes `{}` there as {other}", plain(&output.name)))
                }
                Some((output, _)) if rate(output) != rate(input) => {
                    (format!(" {}", rate(input)), format!("writes `{}` there {}", plain(&output.name), rate(output)))
                }
                Some(_) => return None,
            };
            let (name, (location, component)) = (plain(&input.name), slot);
            Some(format!(
                "{reader} reads `{name}`{wanted} at location {location}, component {component}, but {writer} {found}"
            ))
        }));
    }
    Some(messages)
}

fn rate(variable: &StageVariable) -> &'static str {
    match (variable.patch, variable.per_primitive) {
        (true, _) => "for each patch",
        (_, true) => "for each primitive",
        _ => "for each vertex",
    }
}
