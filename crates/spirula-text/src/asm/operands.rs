//! Reads operands as the grammar lists them.

use spirula_grammar::{Category, Code, ExtSet, OperandKind, OperandSpec, Quantifier, Table, nearest};

use super::instruction::Current;
use super::lexer::{IdToken, Token};
use super::lookup::Opcode;
use super::names::Hash;
use super::symbols::{Meaning, Slot, not_an_id};
use super::{Assembler, Fault};
use crate::number::{NumberType, parse_u32};
use crate::syntax::{ANY_IDS, Import};

const fn one(kind: OperandKind) -> [OperandSpec; 1] {
    [OperandSpec { kind, quantifier: Quantifier::One }]
}

impl<'a> Assembler<'a> {
    #[inline(always)]
    pub(super) fn operands(&mut self, current: &mut Current, specs: &[OperandSpec]) -> Result<(), Fault> {
        match specs {
            [] => Ok(()),
            // The end of every load and store.
            [OperandSpec { kind: OperandKind::MemoryAccess, quantifier: Quantifier::Optional }]
                if self.lexer.at_boundary() =>
            {
                Ok(())
            }
            _ => self.some_operands(current, specs),
        }
    }

    /// Recursion is as deep as the grammar nests, since `OpSpecConstantOp` may not hold itself.
    fn some_operands(&mut self, current: &mut Current, specs: &[OperandSpec]) -> Result<(), Fault> {
        use OperandKind as K;
        for spec in specs {
            // As in `spirv-as`, the ids of an `OpPhi` need not pair up.
            let is_id = matches!(spec.kind, K::IdRef | K::IdScope | K::IdMemorySemantics | K::PairIdRefIdRef);
            if is_id && self.ids(spec.quantifier)? {
                continue;
            }
            if self.lexer.at_boundary() {
                return if spec.quantifier == Quantifier::One { Err(self.missing(current, spec)) } else { Ok(()) };
            }
            loop {
                self.operand(current, spec.kind)?;
                if spec.quantifier != Quantifier::Any || self.lexer.at_boundary() {
                    break;
                }
            }
            if current.raw || spec.kind == K::LiteralExtInstInteger {
                break;
            }
        }
        Ok(())
    }

    /// Reads as many ids as there are and the operand takes, and tells whether it takes no more.
    #[inline(always)]
    fn ids(&mut self, quantifier: Quantifier) -> Result<bool, Fault> {
        while let Some(token) = self.lexer.take_id() {
            self.id(token)?;
            if quantifier != Quantifier::Any {
                return Ok(true);
            }
        }
        // An id that is left is the next instruction's result.
        Ok(quantifier != Quantifier::One && self.lexer.at_id())
    }

    #[inline(always)]
    pub(super) fn id(&mut self, token: IdToken) -> Result<Slot, Fault> {
        let id = self.symbols.resolve(token)?;
        self.words.push(id.number);
        Ok(id.slot)
    }

    fn any_id(&mut self, token: Token<'a>) -> Result<(), Fault> {
        let id = self.symbols.resolve_any(token)?;
        self.words.push(id.number);
        Ok(())
    }

    /// Any operand but a well-formed id.
    #[inline(always)]
    fn operand(&mut self, current: &mut Current, kind: OperandKind) -> Result<(), Fault> {
        use OperandKind as K;
        if kind == K::LiteralInteger
            && let Some(digit) = self.lexer.take_digit()
        {
            self.words.push(digit);
            return Ok(());
        }
        let is_import = |current: &Current| current.entry.value() == u32::from(Code::ExtInstImport.0);
        if kind == K::LiteralString
            && !is_import(current)
            && let Some(contents) = self.lexer.take_plain_string()
        {
            push_string(&mut self.words, contents);
            return Ok(());
        }
        let (token, hash) = self.lexer.take_name();
        match kind {
            _ if token.text.starts_with(b"!") => self.leave_grammar(current, token),
            K::IdResultType | K::IdRef | K::IdScope | K::IdMemorySemantics | K::PairIdRefIdRef => Err(not_an_id(token)),
            K::LiteralInteger => {
                self.words.push(parse_u32(token.text).map_err(|problem| bad_literal(token, problem))?);
                Ok(())
            }
            K::LiteralString => {
                self.string(token)?;
                if is_import(current) {
                    self.import(current.result, token)?;
                }
                Ok(())
            }
            K::LiteralFloat => self.number(NumberType::F32, token),
            K::LiteralContextDependentNumber => match self.symbols.get(current.result_type).meaning {
                Meaning::Number(number) => self.number(number, token),
                _ => Err(token.fault("the type of a constant must be an integer or float type declared before it")),
            },
            K::PairLiteralIntegerIdRef => {
                match self.symbols.get(self.symbols.get(current.first_id).value_type).meaning {
                    Meaning::Number(number) if number.is_integer() => self.number(number, token)?,
                    _ => return Err(token.fault("the selector of a switch must be an integer defined before it")),
                }
                self.operands(current, &one(K::IdRef))
            }
            K::PairIdRefLiteralInteger => {
                self.any_id(token)?;
                self.operands(current, &one(K::LiteralInteger))
            }
            K::LiteralExtInstInteger => self.extended_instruction(current, token, hash),
            K::LiteralSpecConstantOpInteger => self.nested_operation(current, token),
            _ => match self.lookup.enumerant(kind, token.text, hash) {
                Some(entry) => {
                    self.words.push(entry.value());
                    self.operands(current, entry.operands())
                }
                None if kind.category() == Category::BitEnum => self.mask(current, kind, token),
                None => Err(unknown_name(token, kind.name(), kind.table())),
            },
        }
    }

    fn mask(&mut self, current: &mut Current, kind: OperandKind, token: Token<'a>) -> Result<(), Fault> {
        let (mut bits, mut start) = (0, token.start);
        for text in token.text.split(|&byte| byte == b'|') {
            let unknown = || match text {
                [] => token.fault("`|` needs a name on each side, and no white space"),
                _ => unknown_name(Token { text, start }, kind.name(), kind.table()),
            };
            bits |= self.lookup.enumerant(kind, text, Hash::of(text)).ok_or_else(unknown)?.value();
            start += text.len() + 1;
        }
        self.words.push(bits);
        while bits != 0 && !current.raw {
            if let Some(entry) = kind.table().by_value(1 << bits.trailing_zeros()) {
                self.operands(current, entry.operands())?;
            }
            bits &= bits - 1;
        }
        Ok(())
    }

    fn import(&mut self, slot: Slot, token: Token<'_>) -> Result<(), Fault> {
        let import = Import::from_name(&self.string).ok_or_else(|| {
            let typed = String::from_utf8_lossy(&self.string);
            let near = nearest(&typed, ExtSet::ALL.iter().map(|set| set.name()));
            token.fault(format!("unknown extended instruction set {}", token.quoted())).suggest(near)
        })?;
        match self.symbols.get_mut(slot).import.replace(import) {
            Some(_) => Err(token.fault("this id already names an extended instruction set")),
            None => Ok(()),
        }
    }

    fn extended_instruction(&mut self, current: &mut Current, token: Token<'a>, hash: Hash) -> Result<(), Fault> {
        let Some(import) = self.symbols.get(current.first_id).import else {
            return Err(token.fault("the id before this instruction's name must come from an earlier OpExtInstImport"));
        };
        let entry = import.set.and_then(|set| self.lookup.extended(set, token.text, hash));
        let number =
            entry.map(|entry| entry.value()).or_else(|| parse_u32(token.text).ok().filter(|_| import.non_semantic));
        self.words.push(number.ok_or_else(|| match import.set {
            Some(set) => unknown_name(token, &format!("{} instruction", set.name().trim_end_matches('.')), set.table()),
            None => token.expected("an instruction number"),
        })?);
        self.operands(current, entry.filter(|_| !import.non_semantic).map_or(ANY_IDS, |entry| entry.operands()))
    }

    fn nested_operation(&mut self, current: &mut Current, token: Token<'a>) -> Result<(), Fault> {
        self.string.clear();
        self.string.extend(b"Op".iter().chain(token.text));
        let Some(&Opcode { entry, .. }) = self.lookup.opcode(&self.string, Hash::of(&self.string)) else {
            let suggestion = Code::table().suggest(&String::from_utf8_lossy(token.text));
            return Err(token
                .fault(format!("unknown operation {}", token.quoted()))
                .suggest(suggestion.map(|n| &n[2..])));
        };
        if !Code(entry.value() as u16).is_spec_constant_operation() {
            return Err(token.fault(format!("OpSpecConstantOp cannot hold {}", entry.name())));
        }
        self.words.push(entry.value());
        self.operands(current, &entry.operands()[2..])
    }

    fn number(&mut self, number: NumberType, token: Token<'_>) -> Result<(), Fault> {
        let bits = number.parse(token.text).map_err(|problem| bad_literal(token, problem))?;
        self.words.push(bits as u32);
        self.words.extend((number.width > 32).then_some((bits >> 32) as u32));
        Ok(())
    }

    fn string(&mut self, token: Token<'_>) -> Result<(), Fault> {
        self.lexer.unquote(token, &mut self.string)?;
        push_string(&mut self.words, &self.string);
        Ok(())
    }

    #[cold]
    fn leave_grammar(&mut self, current: &mut Current, immediate: Token<'a>) -> Result<(), Fault> {
        current.raw = true;
        self.raw_operand(immediate)?;
        if let Some(token) = current.unwritten_result.take() {
            current.result = self.id(token)?;
        }
        self.raw_operands()
    }

    pub(super) fn raw_operands(&mut self) -> Result<(), Fault> {
        while !self.lexer.at_boundary() {
            let token = self.lexer.take();
            self.raw_operand(token)?;
        }
        Ok(())
    }

    /// An operand whose spelling alone decides its words.
    pub(super) fn raw_operand(&mut self, token: Token<'a>) -> Result<(), Fault> {
        match token.text {
            [b'!', text @ ..] => self.number(NumberType::U32, Token { text, start: token.start + 1 }),
            [b'%', ..] => self.any_id(token),
            [b'"', ..] => self.string(token),
            [b'A'..=b'Z', ..] => {
                Err(token.expected("a number, a string or an id").help("names have no meaning after `!` or OpUnknown"))
            }
            text if text.contains(&b'.') => self.number(NumberType::F32, token),
            [b'-', ..] => self.number(NumberType::I32, token),
            _ => self.number(NumberType::U32, token),
        }
    }

    #[cold]
    fn missing(&self, current: &Current, spec: &OperandSpec) -> Fault {
        let (entry, next) = (current.entry, self.lexer.peek());
        if spec.kind == OperandKind::LiteralSpecConstantOpInteger && next.is_opcode() {
            let name = self.lookup.opcode(next.text, Hash::of(next.text)).map(|opcode| &opcode.entry.name()[2..]);
            return next.expected("an operation without its `Op`").suggest(name);
        }
        let place = entry.operands().iter().position(|other| std::ptr::eq(other, spec));
        let name = place.and_then(|place| entry.operand_names().nth(place)).filter(|name| !name.is_empty());
        let at = self.lexer.previous_end();
        Fault::new(at..at, format!("{} ends before its {} operand", entry.name(), name.unwrap_or(spec.kind.name())))
    }
}

fn push_string(words: &mut Vec<u32>, contents: &[u8]) {
    let (whole, rest) = contents.as_chunks();
    words.extend(whole.iter().map(|&bytes| u32::from_le_bytes(bytes)));
    words.push(rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
}

#[cold]
fn bad_literal(token: Token<'_>, problem: &str) -> Fault {
    if token.text.is_empty() {
        token.fault("expected a number")
    } else {
        token.fault(format!("{} {problem}", token.quoted()))
    }
}

#[cold]
fn unknown_name(token: Token<'_>, what: &str, table: &Table) -> Fault {
    let fault = token.fault(format!("unknown {what} {}", token.quoted()));
    match parse_u32(token.text) {
        Ok(number) => match table.by_value(number) {
            Some(entry) => fault.suggest(Some(entry.name())),
            None => fault.help(format!("write `!{number}` for a value without a name")),
        },
        Err(_) => fault.suggest(table.suggest(&String::from_utf8_lossy(token.text))),
    }
}
