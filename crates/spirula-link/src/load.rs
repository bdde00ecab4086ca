//! Reads the inputs into a [`Program`], in one pass over each.

use std::cell::Cell;
use std::fmt::Display;

use spirula_binary::{Binary, ErrorKind, IdMap, LazyContext, OperandContext, RawInstruction, Section};
use spirula_grammar::limits::link as limits;
use spirula_grammar::{Category, Code, OperandKind};

use crate::debug;
use crate::error::{Error, Result};
use crate::program::{At, Definition, INVALID, Id, Item, Part, Program, Unit};

impl<'a> Program<'a> {
    pub(crate) fn load(inputs: &[(&'a str, &Binary<'_>)]) -> Result<Self> {
        let total = inputs.iter().fold(0_usize, |total, input| total.saturating_add(input.1.words().len()));
        if total > limits::MAX_WORDS {
            let message = format!("the modules are larger than the limit of {} MiB in all", limits::MAX_WORDS >> 18);
            return Err(Error::new(None, message, "link fewer at a time"));
        }
        let mut program = Self {
            words: Vec::with_capacity(total),
            is_id: vec![false; total],
            units: Vec::with_capacity(inputs.len()),
            definitions: Vec::with_capacity(total / 4),
            items: vec![Item::default()],
            parts: Default::default(),
            names: Vec::new(),
            decorations: Vec::new(),
            notes: Vec::new(),
            note_starts: Vec::new(),
            conversions: Vec::new(),
            forward_pointers: Vec::new(),
            budget: Cell::new(limits::steps(total)),
        };
        program.definitions.push(Definition::default());
        for &(name, binary) in inputs {
            let start = program.words.len() as At;
            program.units.push(Unit { name, start, version: binary.header().version });
            program.words.extend_from_slice(binary.words());
            let (ids, context) = (IdMap::new(binary), LazyContext::new(binary));
            Loader { program: &mut program, ids, context, start, line: 0, latest: Part::Globals }.read(binary)?;
        }
        for (index, item) in program.items.iter().enumerate().skip(1) {
            program.parts[item.part as usize].push(index as u32);
        }
        program.expand_groups()?;
        program.sort_notes();
        Ok(program)
    }

    /// A counting sort by target.
    fn sort_notes(&mut self) {
        let all = || self.names.iter().chain(&self.decorations);
        let target = |at: At| self.words[at as usize + 1] as usize;
        let mut starts = vec![0_u32; self.definitions.len() + 1];
        all().for_each(|&at| starts[target(at)] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut notes = vec![0; total as usize];
        for &at in all().rev() {
            starts[target(at)] -= 1;
            notes[starts[target(at)] as usize] = at;
        }
        (self.notes, self.note_starts) = (notes, starts);
    }
}

struct Loader<'p, 'a, 'b> {
    program: &'p mut Program<'a>,
    /// The program's id for each of the input's.
    ids: IdMap<Id>,
    context: LazyContext<'b>,
    start: At,
    line: At,
    /// The last part that the input has come to, from its globals on.
    latest: Part,
}

impl Loader<'_, '_, '_> {
    fn read(&mut self, binary: &Binary<'_>) -> Result {
        let mut instructions = binary.instructions();
        while let Some(instruction) = instructions.next() {
            let at = self.at(instruction);
            match instruction.code() {
                Code::Function => self.enclosed(instruction, &mut instructions, Code::FunctionEnd)?,
                Code::GraphARM => self.enclosed(instruction, &mut instructions, Code::GraphEndARM)?,
                Code::Nop => {}
                Code::TypeForwardPointer => {
                    self.translate(instruction)?;
                    self.program.forward_pointers.push(self.program.instruction(at).id(1));
                }
                Code::NoLine => self.line = 0,
                Code::Line => self.line = self.translate(instruction).map(|_| at)?,
                Code::DecorationGroup => self.single(instruction, Part::Globals)?,
                code => match Section::of(code) {
                    Some(Section::Names) => self.translate(instruction).map(|_| self.program.names.push(at))?,
                    Some(Section::Annotations) => {
                        self.translate(instruction).map(|_| self.program.decorations.push(at))?;
                    }
                    section => self.single(instruction, self.part_of(code, section))?,
                },
            }
        }
        Ok(())
    }

    fn part_of(&self, code: Code, section: Option<Section>) -> Part {
        match (code, section) {
            (Code::String, _) => Part::Strings,
            (Code::GraphEntryPointARM, _) => Part::Graphs,
            (Code::ExtInst | Code::ExtInstWithForwardRefsKHR, _) => self.latest,
            (_, Some(Section::Capabilities)) => Part::Capabilities,
            (_, Some(Section::Extensions)) => Part::Extensions,
            (_, Some(Section::Imports)) => Part::Imports,
            (_, Some(Section::MemoryModel)) => Part::MemoryModel,
            (_, Some(Section::EntryPoints)) => Part::EntryPoints,
            (_, Some(Section::ExecutionModes)) => Part::Modes,
            (_, Some(Section::Sources)) => Part::Sources,
            (_, Some(Section::Processes)) => Part::Processes,
            _ => Part::Globals,
        }
    }

    fn at(&self, instruction: RawInstruction<'_>) -> At {
        self.start + instruction.offset() as At
    }

    /// An instruction outside of functions, which is an item or continues the last one.
    fn single(&mut self, instruction: RawInstruction<'_>, part: Part) -> Result {
        let at = self.at(instruction);
        let (set, continues) = match (instruction.code(), instruction.operand_words()) {
            (Code::ExtInst | Code::ExtInstWithForwardRefsKHR, &[_, _, import, number, ..]) => {
                let set = self.context.ext_set(import);
                (set, debug::instruction_name(set, number) == Some("DebugSourceContinued"))
            }
            (code, _) => (None, is_continuation(code)),
        };
        let last = self.program.items.len() - 1;
        if continues && self.program.items[last].end == at {
            self.program.items[last].end += instruction.words().len() as At;
            return self.define(instruction, last).map(drop);
        }
        let id = match self.define(instruction, last + 1)? {
            0 => {
                self.program.definitions.push(Definition { at, item: last as u32 + 1 });
                self.program.definitions.len() as Id - 1
            }
            id => id,
        };
        self.push(Item { id, start: at, end: at + instruction.words().len() as At, part, set, ..Item::default() });
        Ok(())
    }

    /// A function or a graph, up to the instruction that is its `last`.
    fn enclosed<'i>(
        &mut self,
        first: RawInstruction<'_>,
        rest: impl Iterator<Item = RawInstruction<'i>>,
        last: Code,
    ) -> Result {
        let index = self.program.items.len();
        let id = self.define(first, index)?;
        let mut part = if last == Code::FunctionEnd { Part::Declarations } else { Part::Graphs };
        for instruction in rest {
            self.define(instruction, index)?;
            match instruction.code() {
                Code::Label => part = part.max(Part::Definitions),
                Code::CopyLogical | Code::Bitcast => self.program.conversions.push(self.at(instruction)),
                code if code == first.code() => break,
                code if code == last => {
                    let (start, end) = (self.at(first), self.at(instruction) + 1);
                    self.push(Item { id, start, end, part, ..Item::default() });
                    self.latest = self.latest.max(part).max(Part::Definitions);
                    self.line = 0;
                    return Ok(());
                }
                _ => {}
            }
        }
        Err(self.error(first, format_args!("{} has no {last}", first.code()), INVALID))
    }

    fn push(&mut self, item: Item) {
        let line = if item.part >= Part::Globals { self.line } else { 0 };
        self.program.items.push(Item { line, unit: self.program.units.len() as u32 - 1, ..item });
    }

    /// Translates an instruction of this item, and records and returns its result.
    #[inline]
    fn define(&mut self, instruction: RawInstruction<'_>, item: usize) -> Result<Id> {
        let (id, at) = (self.translate(instruction)?, self.at(instruction));
        if id != 0 {
            let definition = &mut self.program.definitions[id as usize];
            if definition.at != 0 {
                return Err(self.error(instruction, "an id is defined twice", INVALID));
            }
            *definition = Definition { at, item: item as u32 };
        }
        Ok(id)
    }

    /// Marks the ids of an instruction and makes them the program's, and returns its result.
    #[inline]
    fn translate(&mut self, instruction: RawInstruction<'_>) -> Result<Id> {
        let (mut at, mut result) = (self.at(instruction) as usize + 1, 0);
        let Program { words, is_id, definitions, .. } = &mut *self.program;
        let walked = instruction.for_each_operand(&self.context, |operand| {
            if operand.kind.category() == Category::Id {
                let id = self.ids.get_mut(operand.words[0]);
                if *id == 0 {
                    *id = definitions.len() as Id;
                    definitions.push(Definition::default());
                }
                (words[at], is_id[at]) = (*id, true);
                if operand.kind == OperandKind::IdResult {
                    result = *id;
                }
            }
            at += operand.words.len();
        });
        walked.map(|()| result).map_err(|error| self.undecodable(instruction, error.kind()))
    }

    #[cold]
    fn undecodable(&self, instruction: RawInstruction<'_>, cause: &ErrorKind) -> Error {
        let help = match cause {
            ErrorKind::UnknownOpcode(_) | ErrorKind::UnknownEnumerant(..) => {
                "the module is damaged, or uses an extension that is newer than this version of Spirula"
            }
            _ => INVALID,
        };
        self.error(instruction, cause, help)
    }

    #[cold]
    fn error(&self, instruction: RawInstruction<'_>, fault: impl Display, help: &str) -> Error {
        let unit = self.program.units.len() - 1;
        Error::new(Some((unit, instruction.offset())), format!("{}: {fault}", self.program.units[unit].name), help)
    }
}

fn is_continuation(code: Code) -> bool {
    matches!(
        code,
        Code::SourceContinued
            | Code::TypeStructContinuedINTEL
            | Code::ConstantCompositeContinuedINTEL
            | Code::SpecConstantCompositeContinuedINTEL
    )
}
