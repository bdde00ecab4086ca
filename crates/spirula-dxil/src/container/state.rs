//! The part `PSV0`: what the runtime checks a pipeline's state against, without reading the program.

use smallvec::SmallVec;
use spirula_directx::shader::signature::Interpolation;
use spirula_directx::{Class, Kind};

use super::Bytes;
use crate::signature::{Element, Meaning, rows};
use crate::{Facts, Stage};

/// The sizes of the records, as validator 1.8 has them.
const INFO_BYTES: u32 = 52;
const RESOURCE_BYTES: u32 = 24;
const ELEMENT_BYTES: u32 = 16;

pub(super) fn write(out: &mut Bytes, facts: &Facts<'_>) {
    let (inputs, outputs) = (&facts.signatures.inputs, &facts.signatures.outputs);
    let elements = || inputs.iter().chain(outputs);
    // System values have no name here.
    let named = || elements().filter(|it| it.meaning == Meaning::Arbitrary);
    let entry_name = 1 + named().map(|it| it.name.len() as u32 + 1).sum::<u32>();
    let gives = |meaning| u32::from(outputs.iter().any(|it| it.meaning == meaning));
    out.words(&[INFO_BYTES]);
    out.quad(match facts.stage {
        Stage::Vertex => [gives(Meaning::Position), 0, 0, 0],
        Stage::Pixel => [gives(Meaning::Depth), inputs.iter().any(is_per_sample).into(), 0, 0],
        Stage::Compute => [0; 4],
    });
    // The rest of the stage's own fields, and the range of wave sizes.
    out.words(&[0, 0, 0, 0, u32::MAX]);
    out.quad([facts.stage as u32, facts.dependence.on_view.is_some().into(), 0, 0]);
    out.quad([inputs.len() as u32, outputs.len() as u32, 0, rows(inputs)]);
    out.quad([rows(outputs), 0, 0, 0]);
    out.words(&facts.threads);
    out.words(&[entry_name]);
    resources(out, facts);
    out.sized(|out| {
        let names = [""].into_iter().chain(named().map(|it| &*it.name)).chain(["main"]);
        names.for_each(|name| out.0.extend(name.bytes().chain([0])));
    });
    let mut indices = SmallVec::<[u32; 16]>::new();
    for element in elements() {
        indices.extend((!indices.contains(&element.index)).then_some(element.index));
    }
    out.words(&[indices.len() as u32]);
    out.words(&indices);
    out.words(if indices.is_empty() { &[] } else { &[ELEMENT_BYTES] });
    let mut next_name = 1;
    for element in elements() {
        let name = if element.meaning == Meaning::Arbitrary { next_name } else { 0 };
        next_name += if name == 0 { 0 } else { element.name.len() as u32 + 1 };
        out.words(&[name, indices.iter().position(|&it| it == element.index).unwrap_or(0) as u32]);
        let (row, start) = element.place.map_or((0, 0), |it| (it.row, it.column << 4 | 1 << 6));
        out.quad([1, row, element.columns | start, element.meaning as u32]);
        out.quad([element.component_type(), element.interpolation.map_or(0, |it| it as u32), 0, 0]);
    }
    out.words(&facts.dependence.table(4 * rows(inputs), 4 * rows(outputs)));
}

fn is_per_sample(input: &Element) -> bool {
    input.meaning == Meaning::SampleIndex
        || matches!(input.interpolation, Some(Interpolation::Sample | Interpolation::NoPerspectiveSample))
}

fn resources(out: &mut Bytes, facts: &Facts<'_>) {
    out.words(&[facts.resources.len() as u32]);
    out.words(if facts.resources.is_empty() { &[] } else { &[RESOURCE_BYTES] });
    for (class, typed) in [(Class::CBuffer, 2), (Class::Sampler, 1), (Class::Srv, 3), (Class::Uav, 6)] {
        for it in facts.resources.iter().filter(|it| it.class() == class) {
            let kind = it.binding.resource.handle.dimension();
            let is_raw = matches!(kind, Kind::RawBuffer | Kind::RTAccelerationStructure);
            let range = [it.binding.space, it.binding.register, it.last_register()];
            out.words(&[
                typed + u32::from(is_raw),
                range[0],
                range[1],
                range[2],
                kind as u32,
                it.has_wide_atomics.into(),
            ]);
        }
    }
}
