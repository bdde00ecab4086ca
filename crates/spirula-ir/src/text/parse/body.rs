//! A function's instructions, with a stack of open braces in place of recursion.

use spirula_grammar::{Code, ExecutionMode, OperandKind};

use super::Parser;
use super::attributes::{Attributes, Place};
use super::lexer::Token;
use super::operands::Run;
use super::values::push;
use crate::limits::MAX_NESTING;
use crate::text::EXITS;
use crate::{Decorations, Error, Exit, Func, Local, Notes, Op, Operand, Symbol, Type, TypeKind, View, When};

/// Parameters or results that are made, but not yet placed or visible.
type Receivers<'a> = Vec<(Token<'a>, Local)>;

/// An open construct.
struct Frame<'a> {
    /// The marker of the current region; `Switch` between cases.
    marker: Op,
    /// The type of a switch's selector.
    selector: Type,
    results: Receivers<'a>,
}

impl<'a> Parser<'a> {
    pub(super) fn function_body(&mut self, function: Func) -> Result<(), Error> {
        self.expect("{")?;
        let mut frames = Vec::<Frame<'a>>::new();
        loop {
            self.skip_lines();
            let start = self.token;
            match frames.last_mut() {
                None if self.eat("}") => return Ok(()),
                None if self.eat("mode") => {
                    let (mode, operands) = self.enumerant_with(OperandKind::ExecutionMode, &[])?;
                    self.module.functions[function].modes.push((ExecutionMode(mode), operands));
                    self.end_of_statement()
                }
                Some(frame) if start.text == "}" => match self.close_region(frame)? {
                    Some(brace) => self.close_construct(brace, frames.pop().map(|frame| frame.results)),
                    None => Ok(()),
                },
                Some(frame) if frame.marker == Op::Switch => self.case(frame),
                _ => self.statement(&mut frames),
            }
            .map_err(|error| error.at(start.offset))?;
        }
    }

    fn statement(&mut self, frames: &mut Vec<Frame<'a>>) -> Result<(), Error> {
        let mut results = Receivers::new();
        while if results.is_empty() { self.token.is_label('%') } else { self.eat(",") } {
            results.push(self.receiver(Op::Result, None)?);
        }
        if !results.is_empty() {
            self.expect("=")?;
        }
        let keyword = self.token;
        let marker = match keyword.text {
            "if" => Op::If,
            "switch" => Op::Switch,
            "loop" => Op::Loop,
            _ => {
                match EXITS.into_iter().find(|exit| exit.1 == keyword.text) {
                    Some((exit, _)) if results.is_empty() => self.exit(exit)?,
                    _ => self.instruction(&results)?,
                }
                return self.end_of_statement();
            }
        };
        if frames.len() == MAX_NESTING {
            return Err(Error::limit(format!("control flow nests deeper than the limit of {MAX_NESTING}")));
        }
        self.bump();
        let selector = if marker == Op::Loop {
            self.open_region(marker, keyword, Vec::new())?;
            Type::VOID
        } else {
            self.selection(marker, keyword)?
        };
        frames.push(Frame { marker, selector, results });
        Ok(())
    }

    /// `results` holds the instruction's label and type, which were read before it was known to be no construct.
    fn instruction(&mut self, results: &[(Token<'a>, Local)]) -> Result<(), Error> {
        let (keyword, op) = (self.token, self.op()?);
        if (Code::Phi..=Code::Switch).contains(&op.code()) {
            let error = keyword.error(format!("the IR has no {}", keyword.shown()));
            return Err(error.with_help("write `if`, `switch` or `loop`, and pass values on their exits"));
        }
        let mut run = Run::default();
        self.operation(op, &mut run)?;
        if self.token.text == "," {
            return Err(self.token.error(format!("{} takes no more operands", keyword.shown())));
        }
        let (label, local) = match *results {
            [] => return self.attributed(op, &run.operands, keyword),
            [_] if matches!(op, Op::Core(code) if !code.has_result()) => {
                return Err(results[0].0.error(format!("{} has no result", keyword.shown())));
            }
            [result] => result,
            [_, (second, _), ..] => return Err(second.error("only `if`, `switch` and `loop` have several results")),
        };
        if self.function.body.notes(local).decorations != Decorations::NONE
            || !self.function.body[local].flags.is_empty()
        {
            return Err(label.error("an operation's decorations stand after its operands"));
        }
        let name = self.function.body.notes(local).name;
        let attributes = self.attributes(Place::Instruction, None)?;
        self.function.body.replace(local, op, &run.operands);
        let name = if attributes.name == Symbol::EMPTY { name } else { attributes.name };
        self.annotate(local, &Attributes { name, ..attributes }, keyword);
        self.place(results)
    }

    fn exit(&mut self, exit: Exit) -> Result<(), Error> {
        let (keyword, mut operands) = (self.bump(), Vec::new());
        while if operands.is_empty() { !self.is_at_stop() } else { self.eat(",") } {
            push(&mut operands, self.operand(None)?)?;
        }
        let when = if self.eat("if") {
            When::True
        } else if self.eat("unless") {
            When::False
        } else {
            When::Always
        };
        if when != When::Always {
            push(&mut operands, self.operand(None)?)?;
            operands.rotate_right(1);
        }
        self.attributed(Op::Exit(exit, when), &operands, keyword)
    }

    /// The rest of an `if` or a `switch`, up to its brace. Returns the type of its subject.
    fn selection(&mut self, marker: Op, keyword: Token<'a>) -> Result<Type, Error> {
        let (start, subject) = (self.token, self.operand(None)?);
        let ty = View { module: &self.module, body: &self.function.body }.type_of(subject);
        if marker == Op::Switch && !matches!(self.module.kind(ty), TypeKind::Int { .. }) {
            return Err(start.error("wrong type: a selector must be an integer"));
        }
        let attributes = self.attributes(Place::Construct(OperandKind::SelectionControl), None)?;
        self.append(marker, &[&[subject], &attributes.control[..]].concat(), &attributes, keyword);
        self.close("{")?;
        Ok(ty)
    }

    fn case(&mut self, frame: &mut Frame<'a>) -> Result<(), Error> {
        let (keyword, mut labels) = (self.token, Vec::new());
        let mut is_default = self.eat("default");
        if !is_default && !self.eat("case") {
            return Err(self.expected_among("`case`, `default` or `}`", ["case", "default"]));
        }
        while !is_default && (labels.is_empty() || self.eat(",")) {
            is_default = self.eat("default");
            if !is_default {
                let label = self.scalar(frame.selector)?;
                push(&mut labels, Operand::Literal(label as u32))?;
                push(&mut labels, Operand::Literal((label >> 32) as u32))?;
            }
        }
        frame.marker = if is_default { Op::Default } else { Op::Case };
        self.open_region(frame.marker, keyword, labels)
    }

    /// A marker's parameters and attributes, and the brace.
    fn open_region(&mut self, marker: Op, keyword: Token<'a>, labels: Vec<Operand>) -> Result<(), Error> {
        let (mut parameters, mut values) = (Receivers::new(), Vec::new());
        if marker != Op::Else && self.eat("(") {
            self.list(")", |parser| {
                let values = (marker != Op::Continuing).then_some(&mut values);
                parser.receiver(Op::Param, values).map(|parameter| parameters.push(parameter))
            })?;
        }
        let place = if marker == Op::Loop { Place::Construct(OperandKind::LoopControl) } else { Place::Instruction };
        let attributes = self.attributes(place, None)?;
        let mut operands = labels;
        attributes.control.iter().chain(&values).try_for_each(|&operand| push(&mut operands, operand))?;
        self.append(marker, &operands, &attributes, keyword);
        self.place(&parameters)?;
        self.close("{")
    }

    /// Takes a closing brace and opens the next region. If there is none, it returns the brace.
    fn close_region(&mut self, frame: &mut Frame<'a>) -> Result<Option<Token<'a>>, Error> {
        let brace = self.bump();
        if frame.marker == Op::Switch {
            return Ok(Some(brace));
        }
        let body = &self.function.body;
        if !body.order.last().is_some_and(|&last| body[last].op.ends_region()) {
            if !matches!(frame.marker, Op::If | Op::Else) {
                return Err(brace.error("this region must end in an exit or a return").with_help(match frame.marker {
                    Op::Loop => "`continue` goes on to the continuing region",
                    Op::Continuing => "`repeat` starts the next iteration",
                    _ => "`leave` goes to the end of the switch, and `fallthrough` to the next case",
                }));
            }
            self.implied(Op::Exit(Exit::Yield, When::Always), brace);
        }
        let (marker, keyword) = match frame.marker {
            Op::If => (Op::Else, self.eat_after_lines("else")),
            Op::Loop => (Op::Continuing, self.eat_after_lines("continuing")),
            Op::Case | Op::Default => {
                frame.marker = Op::Switch;
                return Ok(None);
            }
            _ => return Ok(Some(brace)),
        };
        frame.marker = marker;
        match keyword {
            Some(keyword) => self.open_region(marker, keyword, Vec::new()).map(|()| None),
            None if marker == Op::Continuing => Err(self.expected_among("`continuing`", ["continuing"])),
            None => {
                self.implied(Op::Else, brace);
                self.implied(Op::Exit(Exit::Yield, When::Always), brace);
                Ok(Some(brace))
            }
        }
    }

    fn close_construct(&mut self, brace: Token<'a>, results: Option<Receivers<'a>>) -> Result<(), Error> {
        self.attributed(Op::End, &[], brace)?;
        self.place(&results.unwrap_or_default())?;
        self.end_of_statement()
    }

    /// `%name: type`, then `= value` if `values` is there to take it, and the attributes.
    pub(super) fn receiver(&mut self, op: Op, values: Option<&mut Vec<Operand>>) -> Result<(Token<'a>, Local), Error> {
        let label = self.label('%')?;
        if !self.eat(":") {
            return Err(self.expected("`:` and a type"));
        }
        let ty = self.ty()?;
        if let Some(values) = values {
            self.expect("=")?;
            let (start, value) = (self.token, self.operand(Some(ty))?);
            if !value.is_value() {
                return Err(start.error(format!("{} is not a value", start.shown())));
            }
            values.push(value);
        }
        let attributes = self.attributes(Place::Instruction, Some(label))?;
        let local = self.function.body.create(op, ty, &[], Notes::NONE);
        self.annotate(local, &attributes, label);
        Ok((label, local))
    }

    /// Puts instructions at the end of the body, and makes their labels known.
    pub(super) fn place(&mut self, locals: &[(Token<'a>, Local)]) -> Result<(), Error> {
        locals.iter().try_for_each(|&(label, local)| {
            self.function.body.order.push(local);
            self.declare(label, local.into())
        })
    }

    /// Appends an instruction with no label, whose attributes follow.
    fn attributed(&mut self, op: Op, operands: &[Operand], token: Token<'a>) -> Result<(), Error> {
        let attributes = self.attributes(Place::Instruction, None)?;
        self.append(op, operands, &attributes, token);
        Ok(())
    }

    fn append(&mut self, op: Op, operands: &[Operand], attributes: &Attributes, token: Token<'a>) {
        let local = self.function.body.append(op, Type::VOID, operands, Notes::NONE);
        self.annotate(local, attributes, token);
    }

    fn implied(&mut self, op: Op, brace: Token<'a>) {
        self.function.body.append(
            op,
            Type::VOID,
            &[],
            Notes { line: self.function.line, offset: brace.offset, ..Notes::NONE },
        );
    }

    fn annotate(&mut self, local: Local, attributes: &Attributes, token: Token<'a>) {
        let (name, decorations, line) = (attributes.name, attributes.decorations, self.function.line);
        self.function.body[local].flags = attributes.flags;
        *self.function.body.notes_mut(local) = Notes { name, line, decorations, offset: token.offset };
    }
}
