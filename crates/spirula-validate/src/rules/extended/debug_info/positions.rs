//! That lines and columns lie within the source's text, where the module holds it.

use std::ops::Range;

use spirula_grammar::ShaderDebugInfo as D;

use super::{X, Y, is};
use crate::fault::Check;
use crate::module::{Derived, Inst, Module};

const OUTSIDE: &str = "debug-info.position";

/// The lines of every source that has a text.
#[derive(Default)]
struct Sources {
    /// The offset of each such `DebugSource`, in order, and its range of `lengths`.
    lines: Vec<(u32, Range<usize>)>,
    lengths: Vec<u32>,
}

impl Derived for Sources {
    fn derive(module: &Module<'_>) -> Self {
        let mut sources = Self::default();
        for source in module.declarations().filter(|&inst| is(inst, &[D::DebugSource])) {
            // Many sources can share one long text. `within` reports it if the work runs out.
            if sources.add(source).is_err() {
                break;
            }
        }
        sources
    }
}

impl Sources {
    fn add(&mut self, source: Inst<'_>) -> Check {
        let continued = std::iter::successors(Some(source.next()), |inst| Some(inst.next()));
        let continued = continued.take_while(|&inst| is(inst, &[D::DebugSourceContinued])).map(|inst| inst.operand(X));
        let (start, mut length, mut previous) = (self.lengths.len(), 0u32, 0);
        for text in std::iter::once(source.operand(Y)).chain(continued) {
            let known = self.lengths.len();
            for byte in text.args().iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0) {
                match (std::mem::replace(&mut previous, byte), byte) {
                    (b'\r', b'\n') => {}
                    (_, b'\n' | b'\r') => self.lengths.push(std::mem::take(&mut length)),
                    _ => length = length.saturating_add(1),
                }
            }
            // Lines cost more, which bounds the table's size too.
            source.module.spend(text.args().len() + 8 * (self.lengths.len() - known))?;
        }
        self.lengths.extend((length != 0).then_some(length));
        if self.lengths.len() > start {
            self.lines.push((source.offset(), start..self.lengths.len()));
        }
        Ok(())
    }
}

/// Lines and columns count from 1, and a column may lie just past its line's end. Line 0 is no place.
pub(super) fn within(inst: Inst<'_>, source: Inst<'_>, points: &[(u32, u32)]) -> Check {
    let sources = inst.module.derived::<Sources>();
    inst.module.spend(0)?;
    let Ok(index) = sources.lines.binary_search_by_key(&source.offset(), |it| it.0) else { return Ok(()) };
    let lengths = &sources.lengths[sources.lines[index].1.clone()];
    for &(line, column) in points.iter().filter(|&&(line, _)| line != 0) {
        let Some(&length) = lengths.get(line as usize - 1) else {
            fail!(inst, OUTSIDE, "there is no line {line} in {source}, which has {}", lengths.len());
        };
        let is_inside = column.saturating_sub(1) <= length;
        ensure!(is_inside, inst, OUTSIDE, "there is no column {column} in line {line} of {source}, which has {length}");
    }
    Ok(())
}

/// Checks a `DebugLine`.
pub(super) fn range(inst: Inst<'_>) -> Check {
    const RULE: &str = "debug-info.range";
    let [line, last_line, column, last_column] = [1, 2, 3, 4].map(|index| inst.operand(X + index).arg(0));
    ensure!(line != 0, inst, RULE, "lines count from 1, but DebugLine starts at line 0");
    let (start, end) = ((line, column), (last_line, last_column));
    ensure!(
        start <= end,
        inst,
        RULE,
        "DebugLine starts at {line}:{column}, after its end at {last_line}:{last_column}"
    );
    within(inst, inst.operand(X), &[end, start])
}
