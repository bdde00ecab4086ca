//! Finds the source line of an instruction, from `OpLine` or `DebugLine`.
//!
//! This runs once, after an error, on a module that is likely to be invalid: each look-up is a scan that may fail.

use spirula_binary::{Binary, LiteralString, RawInstruction};
use spirula_grammar::{Code, ExtSet};

use crate::SourceLine;

// Instructions of NonSemantic.Shader.DebugInfo.
const DEBUG_SOURCE: u32 = 35;
const DEBUG_SOURCE_CONTINUED: u32 = 102;
const DEBUG_LINE: u32 = 103;
const DEBUG_NO_LINE: u32 = 104;

/// The line in force at the instruction that starts at word `offset`.
pub(crate) fn find(binary: &Binary<'_>, offset: usize) -> Option<SourceLine> {
    let module = DebugInfo::new(binary);
    let (mut core, mut extended) = (None, None);
    let mut previous = Code::Nop;
    for instruction in binary.instructions().take_while(|instruction| instruction.offset() <= offset) {
        match (instruction.code(), module.extended(instruction)) {
            (Code::Line, _) => core = Some(instruction.operand_words()),
            (Code::NoLine, _) => core = None,
            (_, Some([DEBUG_LINE, operands @ ..])) => extended = Some(operands),
            (_, Some([DEBUG_NO_LINE, ..])) => extended = None,
            // A line lasts to the end of its block. These three lie outside blocks, so no block has just ended.
            (Code::Label, _) if matches!(previous, Code::Line | Code::Function | Code::FunctionParameter) => {
                extended = None;
            }
            (Code::Label | Code::FunctionEnd, _) => (core, extended) = (None, None),
            _ => {}
        }
        previous = instruction.code();
    }
    extended.and_then(|operands| module.debug_line(operands)).or_else(|| module.core_line(core?))
}

struct DebugInfo<'a> {
    binary: &'a Binary<'a>,
    /// The ids under which the extended set is imported, sorted.
    sets: Vec<u32>,
}

impl<'a> DebugInfo<'a> {
    fn new(binary: &'a Binary<'a>) -> Self {
        let imports = binary.instructions().filter(|instruction| instruction.code() == Code::ExtInstImport);
        let mut sets: Vec<_> = imports
            .filter_map(|import| {
                let (id, name) = import.operand_words().split_first()?;
                let set = ExtSet::from_name(&string(name)?)?;
                matches!(set, ExtSet::ShaderDebugInfo | ExtSet::ShaderDebugInfo100).then_some(*id)
            })
            .collect();
        sets.sort_unstable();
        Self { binary, sets }
    }

    /// The number and operands of an instruction of the extended set.
    fn extended(&self, instruction: RawInstruction<'a>) -> Option<&'a [u32]> {
        match (instruction.code(), instruction.operand_words()) {
            (Code::ExtInst, [_, _, set, rest @ ..]) if self.sets.binary_search(set).is_ok() => Some(rest),
            _ => None,
        }
    }

    fn core_line(&self, operands: &[u32]) -> Option<SourceLine> {
        let &[file, line, column] = operands else { return None };
        let mut rest = self.binary.instructions();
        let start = rest.find_map(|instruction| match (instruction.code(), instruction.operand_words()) {
            (Code::Source, [_, _, named, text @ ..]) if *named == file && !text.is_empty() => Some(text),
            _ => None,
        });
        let continued = rest.take_while(|instruction| instruction.code() == Code::SourceContinued);
        let pieces = start.into_iter().chain(continued.map(RawInstruction::operand_words));
        place(self.string(file), line, column, &pieces.map_while(string).collect::<String>())
    }

    fn debug_line(&self, operands: &[u32]) -> Option<SourceLine> {
        let &[source, line, _, column, ..] = operands else { return None };
        let mut rest = self.binary.instructions();
        let source = rest.find(|instruction| instruction.result_id() == Some(source))?;
        let [DEBUG_SOURCE, file, start @ ..] = self.extended(source)? else { return None };
        let continued = rest.map_while(|instruction| match self.extended(instruction)? {
            [DEBUG_SOURCE_CONTINUED, text] => Some(text),
            _ => None,
        });
        let text = self.join(start.iter().chain(continued));
        place(self.string(*file), self.constant(line)?, self.constant(column).unwrap_or(0), &text)
    }

    /// The strings with these ids, joined. Each is taken once, so that the text is no longer than the module.
    fn join<'i>(&self, ids: impl Iterator<Item = &'i u32>) -> String {
        let strings = self.binary.instructions().filter(|instruction| instruction.code() == Code::String);
        let mut strings: std::collections::BTreeMap<_, _> =
            strings.filter_map(|instruction| instruction.operand_words().split_first()).collect();
        ids.map_while(|id| string(strings.remove(id)?)).collect()
    }

    fn string(&self, id: u32) -> Option<String> {
        string(self.definition(Code::String, id)?.get(1..)?)
    }

    fn constant(&self, id: u32) -> Option<u32> {
        self.definition(Code::Constant, id)?.get(2).copied()
    }

    fn definition(&self, code: Code, id: u32) -> Option<&'a [u32]> {
        let defines =
            |instruction: &RawInstruction<'_>| instruction.code() == code && instruction.result_id() == Some(id);
        self.binary.instructions().find(defines).map(RawInstruction::operand_words)
    }
}

fn string(words: &[u32]) -> Option<String> {
    Some(LiteralString::split(words)?.0.to_string())
}

/// Compilers write 0 for a line or column that they do not know.
fn place(file: Option<String>, line: u32, column: u32, source: &str) -> Option<SourceLine> {
    let file = file.filter(|file| !file.is_empty());
    let text = numbered_line(source, file.as_deref(), line).map(str::to_owned);
    (line != 0).then(|| SourceLine {
        file,
        line: line as usize,
        column: (column != 0).then_some(column as usize),
        text,
    })
}

/// Counts lines as the compiler did, obeying `#line`, with which glslang ends the preamble that it adds.
fn numbered_line<'s>(source: &'s str, file: Option<&str>, wanted: u32) -> Option<&'s str> {
    let (mut number, mut is_in_file, mut found) = (1u64, true, None);
    for line in source.lines() {
        if let Some((next, name)) = line_directive(line) {
            number = next.into();
            is_in_file = name.zip(file).map_or(is_in_file, |(name, file)| name == file);
        } else {
            if is_in_file && number == u64::from(wanted) {
                found = Some(line);
            }
            number += 1;
        }
    }
    found
}

/// The number and file in `#line 12 "file"`.
fn line_directive(line: &str) -> Option<(u32, Option<&str>)> {
    let operands = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("line")?;
    Some((operands.split_whitespace().next()?.parse().ok()?, operands.split('"').nth(1)))
}
