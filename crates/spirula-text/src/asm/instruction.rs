//! One instruction: by name, as `OpUnknown(opcode, words)`, or as bare words after a `!`.

use spirula_grammar::{Code, Entry, OperandSpec};

use super::lexer::{IdToken, Token};
use super::lookup::Opcode;
use super::symbols::{Meaning, Slot};
use super::{Assembler, Fault};
use crate::number::{NumberType, parse_u32};

/// The instruction being read.
pub(super) struct Current {
    pub entry: &'static Entry,
    /// The `%name` before the `=`, if its type is no id.
    pub unwritten_result: Option<IdToken>,
    pub result_type: Slot,
    pub result: Slot,
    /// The first id after the result: a switch's selector, or an extended instruction's set.
    pub first_id: Slot,
    /// After a `!` the grammar no longer says what follows.
    pub raw: bool,
}

impl<'a> Assembler<'a> {
    #[inline(always)]
    pub(super) fn instruction(&mut self) -> Result<(), Fault> {
        // Messages read their tokens again, so that only positions are kept.
        let first = self.lexer.position();
        let result = self.lexer.take_result();
        let at = self.lexer.position();
        let (name, hash) = self.lexer.take_name();
        let Some(opcode) = self.lookup.opcode(name.text, hash) else { return self.unnamed(at, result.is_some()) };
        let entry = opcode.entry;
        if opcode.needs_version {
            self.check_version(at, entry)?;
        }
        if opcode.has_result != result.is_some() {
            return Err(wrong_result(self.lexer.token_at(first), entry, result.is_some()));
        }

        let start = self.words.len();
        self.words.push(0);
        let mut current = Current { entry, unwritten_result: None, result_type: 0, result: 0, first_id: 0, raw: false };
        let rest = self.leading_ids(&mut current, opcode, result)?;
        self.operands(&mut current, rest)?;
        let count = self.words.len() - start;
        if count > usize::from(u16::MAX) {
            return Err(too_long(self.lexer.token_at(at), count));
        }
        self.words[start] = (count as u32) << 16 | entry.value();
        if current.result_type != 0 {
            self.symbols.get_mut(current.result).value_type = current.result_type;
        } else if opcode.declares_type {
            let code = Code(entry.value() as u16);
            self.declare_type(code, current.result, start)
                .map_err(|message| self.lexer.token_at(first).fault(message))?;
        }
        Ok(())
    }

    /// Reads the ids that most of an instruction is, as far as they are there, and gives the operands that are left.
    #[inline(always)]
    fn leading_ids(
        &mut self,
        current: &mut Current,
        opcode: &Opcode,
        result: Option<IdToken>,
    ) -> Result<&'static [OperandSpec], Fault> {
        if let Some(result) = result {
            if opcode.has_result_type {
                let Some(token) = self.lexer.take_id() else {
                    current.unwritten_result = Some(result);
                    return Ok(opcode.entry.operands());
                };
                current.result_type = self.id(token)?;
            }
            current.result = self.id(result)?;
        }
        for taken in 0..usize::from(opcode.ids) {
            let Some(token) = self.lexer.take_id() else {
                let before = usize::from(opcode.has_result_type) + usize::from(opcode.has_result) + taken;
                return Ok(&opcode.entry.operands()[before..]);
            };
            let slot = self.id(token)?;
            current.first_id = if current.first_id == 0 { slot } else { current.first_id };
        }
        Ok(opcode.rest)
    }

    /// An instruction that does not start with an opcode's name.
    #[cold]
    fn unnamed(&mut self, at: u32, has_result: bool) -> Result<(), Fault> {
        let token = self.lexer.token_at(at);
        match token.text {
            [b'!', ..] if !has_result => self.raw_operand(token).and_then(|()| self.raw_operands()),
            b"OpUnknown" if !has_result => self.unknown_instruction(),
            _ => Err(self.not_an_opcode(token, has_result)),
        }
    }

    fn check_version(&self, at: u32, entry: &Entry) -> Result<(), Fault> {
        match entry.availability().min_version {
            Some(needed) if needed > self.newest => {
                let message = format!("{} needs SPIR-V {needed}, not {}", entry.name(), self.newest);
                Err(self.lexer.token_at(at).fault(message).help(format!("add --target-env spv{needed}")))
            }
            _ => Ok(()),
        }
    }

    fn declare_type(&mut self, code: Code, slot: Slot, start: usize) -> Result<(), String> {
        let meaning = &mut self.symbols.get_mut(slot).meaning;
        if *meaning != Meaning::None {
            return Err("this id already names a type".into());
        }
        *meaning = Meaning::Type;
        if matches!(code, Code::TypeInt | Code::TypeFloat) {
            let number = NumberType::declared(code, &self.words[start + 2..]);
            let number = number.ok_or_else(|| format!("{code} has the wrong number of operands"))?;
            if let Some((width, _)) = number.encoding().filter(|&(width, _)| width != number.width) {
                return Err(format!("this encoding is {width} bits wide, not {}", number.width));
            }
            *meaning = Meaning::Number(number);
        }
        Ok(())
    }

    fn unknown_instruction(&mut self) -> Result<(), Fault> {
        let opcode = self.punctuated_number("(", 0, "an opcode from 0 to 65535")?;
        let count = self.punctuated_number(",", 1, "a word count from 1 to 65535")?;
        self.punctuation(")")?;
        self.words.push(count << 16 | opcode);
        let end = self.words.len() + count as usize - 1;
        while self.words.len() < end {
            if self.lexer.at_boundary() {
                let (at, missing) = (self.lexer.previous_end(), end - self.words.len());
                return Err(Fault::new(at..at, format!("OpUnknown ends {missing} short of its word count")));
            }
            let token = self.lexer.take();
            self.raw_operand(token)?;
        }
        Ok(())
    }

    fn punctuated_number(&mut self, mark: &str, least: u32, what: &str) -> Result<u32, Fault> {
        self.punctuation(mark)?;
        let token = self.lexer.take();
        parse_u32(token.text).ok().filter(|value| (least..=0xffff).contains(value)).ok_or_else(|| token.expected(what))
    }

    fn punctuation(&mut self, mark: &str) -> Result<(), Fault> {
        let token = self.lexer.take();
        let wrong = || token.expected(&format!("`{mark}`")).help("write OpUnknown(OPCODE, WORD_COUNT)");
        (token.text == mark.as_bytes()).then_some(()).ok_or_else(wrong)
    }

    #[cold]
    fn not_an_opcode(&self, token: Token<'_>, has_result: bool) -> Fault {
        let suggestion = Code::table().suggest(&String::from_utf8_lossy(token.text));
        if token.text == b"OpUnknown" {
            token.fault("OpUnknown takes no `=`").help("write its result among its operands")
        } else if token.is_opcode() {
            token.fault(format!("unknown opcode {}", token.quoted())).suggest(suggestion)
        } else if has_result {
            token.expected("an opcode").suggest(suggestion)
        } else if token.text.starts_with(b"%")
            && (token.text.contains(&b'=') || self.lexer.peek().text.starts_with(b"="))
        {
            token.fault("`=` needs white space on both sides")
        } else if suggestion.is_some() || self.words.len() == spirula_binary::HEADER_WORDS {
            token.expected("an instruction").suggest(suggestion)
        } else {
            token.expected("an instruction").help("the instruction before it takes no more operands")
        }
    }
}

#[cold]
fn too_long(opcode: Token<'_>, count: usize) -> Fault {
    opcode.fault(format!("this instruction takes {count} words, and the limit is 65535"))
}

#[cold]
fn wrong_result(first: Token<'_>, entry: &Entry, has_result: bool) -> Fault {
    let name = entry.name();
    if has_result {
        first.fault(format!("{name} has no result"))
    } else {
        first.fault(format!("{name} needs a result id")).help(format!("write `%name = {name}`"))
    }
}
