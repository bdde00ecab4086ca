//! The parts `ISG1` and `OSG1`, by which the runtime links stages.

use smallvec::SmallVec;

use super::Bytes;
use crate::signature::Element;

const HEADER_BYTES: usize = 8;
const ELEMENT_BYTES: usize = 32;

/// Elements stand in the order of their registers, and each name once after them.
pub(super) fn write(out: &mut Bytes, elements: &[Element], is_output: bool) {
    let (mut names, mut end) = (SmallVec::<[(&str, usize); 8]>::new(), HEADER_BYTES + ELEMENT_BYTES * elements.len());
    let mut sorted = SmallVec::<[_; 16]>::new();
    for element in elements {
        let offset = names.iter().find(|it| it.0 == element.name).map_or(end, |it| it.1);
        if offset == end {
            names.push((&element.name, end));
            end += element.name.len() + 1;
        }
        sorted.push((element.place.map_or(u32::MAX, |it| it.row), offset as u32, element));
    }
    sorted.sort_by_key(|it| (it.0, it.1));
    out.words(&[elements.len() as u32, HEADER_BYTES as u32]);
    for (row, name, element) in sorted {
        let column = element.place.map_or(0, |it| it.column);
        let (mask, used) = (((1 << element.columns) - 1) << column, element.used << column);
        out.words(&[0, name, element.index, element.meaning.system_value(), element.component_type(), row]);
        // The second mask tells what is always read, or what is never written.
        out.quad([mask, if is_output { !used & 0xf } else { used }, 0, 0]);
        out.words(&[0]);
    }
    names.into_iter().for_each(|(name, _)| out.0.extend(name.bytes().chain([0])));
}
