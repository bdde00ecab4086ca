//! Arranges the lines of a module: its header, its sections, the order of its blocks, and the comments.

use spirula_binary::{Binary, IdMap, RawInstruction};
use spirula_grammar::limits;
use spirula_grammar::{Class, Code, Generator, Version};

use super::printer::{GREY, Printer, RESET, Strings};
use super::survey::{Strictness, Survey};
use super::{DisassembleError, DisassembleOptions, Outcome, blocks};
use crate::number::{push_hex, push_integer};
use crate::syntax::is_type;

/// The column of the opcodes.
const MARGIN: usize = 15;
/// The leftmost column of a comment, before it is rounded up to a multiple of four.
const COMMENT_COLUMN: usize = 50;
/// A long line pushes the comments of the next lines no further than this.
const FURTHEST_COMMENT_COLUMN: usize = 256;

pub(super) fn module(binary: &Binary<'_>, options: &DisassembleOptions, utf8: bool) -> Outcome<Vec<u8>> {
    let (word, version) = (binary.words()[1], binary.header().version);
    if !(Version::new(1, 0)..=Version::LATEST).contains(&version) || version.to_word() != word {
        let help = "if the module is not damaged, it needs a later release of Spirula";
        return Err(DisassembleError::whole(format!("unknown version word {word:#010x}"), help));
    }
    if options.handle_unknown_opcodes {
        return text(binary, options, utf8, Strictness::AllowUnknown);
    }
    text(binary, options, utf8, Strictness::Strict).or_else(|mut error| {
        if error.offset.is_some() {
            // A fault that the option would not get past is the one to report.
            Survey::new(binary, false, Strictness::AllowUnknown)?;
            error.help = "add --handle-unknown-opcodes, to print what the grammar lacks as numbers";
        }
        Err(error)
    })
}

fn text(binary: &Binary<'_>, options: &DisassembleOptions, utf8: bool, strictness: Strictness) -> Outcome<Vec<u8>> {
    let words = binary.words();
    let survey = Survey::new(binary, options.friendly_names, strictness)?;
    let strings = match (options.terminal_safe, utf8) {
        (true, _) => Strings::Printable,
        (false, true) => Strings::Utf8,
        (false, false) => Strings::Verbatim,
    };
    let limit = limits::text::output(words.len());
    let mut layout = Layout {
        binary,
        options,
        survey: &survey,
        printer: Printer::new(&survey, options.color, strings),
        limit,
        margin: if options.indent { MARGIN } else { 0 },
        decorations: if options.comments { IdMap::new(binary) } else { IdMap::default() },
        sections_seen: [false; 3],
        comment_column: 0,
    };
    layout.printer.out.reserve(14 * words.len() + 256);
    if options.header {
        layout.header();
    }
    layout.instructions()?;
    Ok(layout.printer.out)
}

struct Layout<'a> {
    binary: &'a Binary<'a>,
    options: &'a DisassembleOptions,
    survey: &'a Survey,
    printer: Printer<'a>,
    margin: usize,
    limit: usize,
    /// Each id's `OpDecorate`s so far.
    decorations: IdMap<Vec<RawInstruction<'a>>>,
    sections_seen: [bool; 3],
    /// Where the last line's comment started, so that a run of comments never moves left.
    comment_column: usize,
}

impl<'a> Layout<'a> {
    fn header(&mut self) {
        let (header, out) = (self.binary.header(), &mut self.printer.out);
        let field = |out: &mut Vec<u8>, label: &str, value: u32| {
            out.extend_from_slice(label.as_bytes());
            push_integer(out, value);
        };
        field(out, "; SPIR-V\n; Version: ", header.version.major.into());
        field(out, ".", header.version.minor.into());
        out.extend_from_slice(b"\n; Generator: ");
        if let Some(generator) = Generator::from_id((header.generator >> 16) as u16) {
            out.extend_from_slice(generator.vendor.as_bytes());
            if let Some(tool) = generator.tool {
                out.push(b' ');
                out.extend_from_slice(tool.as_bytes());
            }
        } else {
            field(out, "Unknown(", header.generator >> 16);
            out.push(b')');
        }
        field(out, "; ", header.generator & 0xffff);
        field(out, "\n; Bound: ", header.bound);
        field(out, "\n; Schema: ", header.schema);
        out.push(b'\n');
    }

    fn instructions(&mut self) -> Outcome {
        let by_blocks = self.options.nested_indent || self.options.reorder_blocks;
        // A function's blocks, held back until their order and depth are known.
        let mut body = Vec::new();
        for instruction in self.binary.instructions() {
            if self.options.comments && !self.is_opaque(instruction) {
                self.section_comment(instruction);
            }
            if by_blocks {
                if instruction.code() == Code::FunctionEnd {
                    self.blocks(&std::mem::take(&mut body))?;
                } else if instruction.code() == Code::Label || !body.is_empty() {
                    body.push(instruction);
                    continue;
                }
            }
            self.line(instruction, 0)?;
        }
        self.blocks(&body)
    }

    fn blocks(&mut self, body: &[RawInstruction<'a>]) -> Outcome {
        let nested = self.options.nested_indent;
        for block in blocks::arrange(body, &self.survey.definitions, self.options.reorder_blocks) {
            self.printer.text(if nested { b"\n" } else { b"" });
            for (place, &instruction) in block.instructions.iter().enumerate() {
                self.line(instruction, if nested { 2 * (block.depth + usize::from(place != 0)) } else { 0 })?;
            }
        }
        Ok(())
    }

    #[inline]
    fn is_opaque(&self, instruction: RawInstruction<'_>) -> bool {
        !self.survey.opaque.is_empty() && self.survey.opaque.binary_search(&instruction.offset()).is_ok()
    }

    #[inline(always)]
    fn line(&mut self, instruction: RawInstruction<'a>, nesting: usize) -> Outcome {
        if self.is_opaque(instruction) {
            self.printer.spaces(self.margin);
            self.printer.unknown(instruction);
            self.printer.text(b"  ; note: ID bound may be incorrect after reassembly");
        } else {
            let start = self.printer.out.len();
            self.printer.instruction(instruction, self.margin, nesting)?;
            if self.options.comments || self.options.offsets {
                self.line_comment(instruction, start)?;
            }
        }
        self.printer.out.push(b'\n');
        if self.printer.out.len() > self.limit {
            let limit = self.limit >> 20;
            let message = format!("the text passes its limit of {limit} MiB");
            return Err(DisassembleError::whole(message, "add --raw-id, and leave out --nested-indent"));
        }
        Ok(())
    }

    fn section_comment(&mut self, instruction: RawInstruction<'_>) {
        let code = instruction.code();
        let (section, title) = match code.entry().and_then(|entry| entry.class()) {
            _ if code == Code::Function => {
                self.printer.text(if self.options.nested_indent { b"\n" } else { b"" });
                self.title("Function ");
                self.survey.names.push_bare(&mut self.printer.out, instruction.result_id().unwrap_or(0));
                return self.printer.out.push(b'\n');
            }
            Some(Class::Annotation) if code != Code::DecorationGroup => (0, "Annotations\n"),
            Some(Class::Debug) => (1, "Debug Information\n"),
            _ if !self.sections_seen[2] && is_type(code) => (2, "Types, variables and constants\n"),
            _ => return,
        };
        if !std::mem::replace(&mut self.sections_seen[section], true) {
            self.title(title);
        }
    }

    fn title(&mut self, title: &str) {
        self.printer.out.push(b'\n');
        self.printer.spaces(self.margin);
        self.printer.text(b"; ");
        self.printer.text(title.as_bytes());
    }

    #[inline(never)]
    fn line_comment(&mut self, instruction: RawInstruction<'a>, line_start: usize) -> Outcome {
        let (mut named, mut decorations) = (None, Vec::new());
        if self.options.comments {
            match (instruction.code(), instruction.result_id()) {
                (Code::Name, _) => named = Some(instruction.words()[1]),
                (Code::Decorate, _) => self.decorations.get_mut(instruction.words()[1]).push(instruction),
                (_, Some(id)) => decorations = std::mem::take(self.decorations.get_mut(id)),
                _ => {}
            }
        }
        if !self.options.offsets && named.is_none() && decorations.is_empty() {
            self.comment_column = 0;
            return Ok(());
        }
        let line = &self.printer.out[line_start..];
        let width = if self.options.color { visible_width(line) } else { line.len() };
        let column = (width + 2).max(self.comment_column).max(COMMENT_COLUMN).next_multiple_of(4);
        self.printer.spaces(column - width);
        self.comment_column = column.min(FURTHEST_COMMENT_COLUMN);

        let mut separator = b';';
        let mut separate = |out: &mut Vec<u8>| out.push(std::mem::replace(&mut separator, b','));
        if self.options.offsets {
            separate(&mut self.printer.out);
            self.printer.out.push(b' ');
            self.printer.paint(GREY);
            self.printer.text(b"0x");
            let offset = 4 * instruction.offset() as u64;
            let digits = (offset.ilog2() / 4 + 1).max(8);
            push_hex(&mut self.printer.out, offset << (64 - 4 * digits), digits);
            self.printer.paint(RESET);
        }
        if let Some(id) = named {
            separate(&mut self.printer.out);
            self.printer.text(b" id %");
            push_integer(&mut self.printer.out, id);
        }
        for decoration in decorations {
            separate(&mut self.printer.out);
            let start = self.printer.out.len();
            self.printer.operands(decoration, 1)?;
            // A line break in a decoration's string would end the comment, and the rest would assemble.
            self.printer.out[start..].iter_mut().filter(|byte| **byte == b'\n').for_each(|byte| *byte = b' ');
        }
        Ok(())
    }
}

/// The length without the colour escapes.
fn visible_width(line: &[u8]) -> usize {
    let mut in_escape = false;
    let is_visible = |&&byte: &&u8| {
        let hidden = in_escape || byte == 0x1b;
        in_escape = hidden && byte != b'm';
        !hidden
    };
    line.iter().filter(is_visible).count()
}
