//! Decoration groups, which become annotations of their targets.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula_binary::Binary;
use spirula_grammar::Code;

use super::index::{Annotation, split_decoration};
use super::instruction_at;
use crate::Error;
use crate::limits::Budget;

/// Replaces each application of a group by that group's decorations.
#[cold]
pub(super) fn expand(
    binary: &Binary<'_>,
    annotations: &[Annotation],
    budget: &mut Budget,
) -> Result<Vec<Annotation>, Error> {
    let at = |offset| instruction_at(binary, offset);
    let (mut decorations, mut grouped) = (FxHashMap::<u32, Vec<u32>>::default(), FxHashSet::default());
    for &Annotation { target, offset, .. } in annotations {
        match at(offset).code() {
            Code::Decorate | Code::DecorateId | Code::DecorateString => {
                decorations.entry(target).or_default().push(offset)
            }
            Code::GroupDecorate | Code::GroupMemberDecorate => _ = grouped.insert(target),
            _ => {}
        }
    }
    let mut expanded = Vec::with_capacity(annotations.len());
    for &annotation in annotations {
        let instruction = at(annotation.offset);
        if !matches!(instruction.code(), Code::GroupDecorate | Code::GroupMemberDecorate) {
            expanded.push(annotation);
            continue;
        }
        for &offset in decorations.get(&instruction.operand_words()[0]).into_iter().flatten() {
            let spent = budget.spend(at(offset).words().len(), "applying decoration groups");
            spent.map_err(|error| error.at(annotation.offset))?;
            expanded.push(Annotation { offset, ..annotation });
        }
    }
    // Groups may overlap, but a decoration that is applied directly may not be repeated.
    let mut seen = FxHashSet::default();
    expanded.retain(|&Annotation { target, member, offset, .. }| {
        !grouped.contains(&target) || split_decoration(at(offset)).is_none_or(|it| seen.insert((target, member, it)))
    });
    Ok(expanded)
}
