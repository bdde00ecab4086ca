//! Writes what is kept, part by part, with ids that count up from 1.

mod body;
mod head;

use rustc_hash::{FxHashMap, FxHashSet};
use spirula_binary::{Binary, MAGIC, Requirements};
use spirula_grammar::{Code, Version};

use crate::error::{Error, Result};
use crate::header::Header;
use crate::program::{At, INVALID, Id, Part, Program, Span, first_word};
use crate::prune::Kept;
use crate::workgroup;

/// Where the result is not a copy of the inputs.
pub(crate) struct Plan<'a> {
    pub header: Header,
    pub interfaces: Vec<Vec<Id>>,
    pub sizes: workgroup::Modes,
    pub keep_exports: bool,
    pub cast_calls: &'a FxHashSet<Id>,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Fresh,
    /// What it depends on is being written.
    Open,
    Written,
}

struct Writer<'a> {
    kept: &'a Kept<'a>,
    program: &'a Program<'a>,
    plan: &'a Plan<'a>,
    words: Vec<u32>,
    /// The new id of each id, or 0.
    numbers: Vec<u32>,
    bound: u32,
    /// The `OpLine` that holds.
    line: At,
    /// For each item among the globals.
    progress: Vec<Progress>,
    /// The pointer types whose `OpTypeForwardPointer` is still to be written.
    undeclared: FxHashSet<Id>,
    /// The new id of `DebugInfoNone`, by the new id of its set.
    nones: FxHashMap<u32, u32>,
}

pub(crate) fn module(kept: &Kept<'_>, plan: &Plan<'_>) -> Result<Vec<u32>> {
    let program = kept.program;
    let mut writer = Writer {
        kept,
        program,
        plan,
        words: vec![MAGIC, plan.header.version.to_word(), 0, 0, 0],
        numbers: vec![0; program.definitions.len()],
        bound: 1,
        line: 0,
        progress: vec![Progress::Fresh; program.items.len()],
        undeclared: program.forward_pointers.iter().map(|&id| kept.leader(id)).collect(),
        nones: FxHashMap::default(),
    };
    writer
        .words
        .reserve(program.items.iter().filter(|it| kept.has(it.id)).map(|it| (it.end - it.start) as usize).sum());
    [Part::Capabilities, Part::Extensions, Part::Imports].into_iter().for_each(|part| writer.distinct(part));
    writer.memory_model();
    writer.entry_points();
    writer.modes();
    kept.part(Part::Strings).for_each(|item| writer.copy(program.body(item)));
    writer.distinct(Part::Sources);
    writer.names();
    writer.distinct(Part::Processes);
    writer.decorations();
    writer.globals()?;
    for part in [Part::Declarations, Part::Definitions, Part::Graphs] {
        kept.part(part).for_each(|item| writer.item(item));
    }
    writer.words[3] = writer.bound;
    with_requirements(program, writer.words, plan.header.version)
}

/// Puts the capabilities and extensions that are needed in place of all that the inputs declare.
fn with_requirements(program: &Program<'_>, words: Vec<u32>, version: Version) -> Result<Vec<u32>> {
    let broken = |error: spirula_binary::Error| Error::new(None, error.kind().to_string(), INVALID);
    let binary = Binary::from_words(&words).map_err(broken)?;
    let needs = Requirements::for_version(&binary, version).map_err(broken)?;
    if let Some(last) = needs.max_version.filter(|&last| last < version)
        && let Some(old) = program.units.iter().find(|unit| unit.version <= last)
        && let Some(new) = program.units.iter().find(|unit| unit.version == version)
    {
        let (cause, old, new) = (needs.max_version_cause.unwrap_or("a feature"), old.name, new.name);
        let message = format!("{cause} ends with SPIR-V {last}, as in {old}, but {new} is {version}");
        return Err(Error::new(None, message, "compile them for one version, or raise one with `spirula convert`"));
    }
    // Declarations for a later version might not do for this one.
    Ok(if needs.version == version { needs.apply(&binary) } else { words })
}

impl Writer<'_> {
    #[inline]
    fn number(&mut self, id: Id) -> u32 {
        match self.numbers[id as usize] {
            0 => self.first_number(id),
            number => number,
        }
    }

    fn first_number(&mut self, id: Id) -> u32 {
        let leader = self.kept.leader(id) as usize;
        if self.numbers[leader] == 0 {
            self.numbers[leader] = self.fresh();
        }
        self.numbers[id as usize] = self.numbers[leader];
        self.numbers[leader]
    }

    fn fresh(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    fn copy(&mut self, span: Span<'_>) {
        let mut words = std::mem::take(&mut self.words);
        words.extend(span.mapped(|id| self.number(id)));
        self.words = words;
    }

    fn emit(&mut self, code: Code, operands: &[u32]) {
        self.words.push(first_word(code, 1 + operands.len()));
        self.words.extend(operands);
    }
}
