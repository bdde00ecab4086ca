//! A function's instructions, with braces for their regions.

use std::fmt::{self, Write};

use spirula_grammar::OperandKind;

use super::Printer;
use super::labels::Namer;
use crate::text::number::write_scalar;
use crate::text::{EXITS, FLAGS};
use crate::{Body, Decorations, Exit, Line, LineId, Local, Op, Operand, Structure, Symbol, Type, View, When};

pub(super) struct BodyPrinter<'p, 'a> {
    pub(super) printer: &'p mut Printer<'a>,
    body: &'a Body,
    structure: Structure,
    namer: Namer<'a>,
    is_used: Vec<bool>,
    /// The position of the next instruction.
    position: usize,
    /// The selector's type for each open switch.
    selectors: Vec<Type>,
    depth: usize,
    /// The place that was stated last, which holds until another is.
    line: Option<Line>,
    file: Option<Symbol>,
}

impl<'p, 'a> BodyPrinter<'p, 'a> {
    pub(super) fn new(printer: &'p mut Printer<'a>, body: &'a Body) -> Self {
        printer.locals.clear();
        printer.locals.resize(body.local_count(), None);
        let mut is_used = vec![false; body.local_count()];
        for local in body.order.iter().flat_map(|&user| body.operands(user)).filter_map(|operand| operand.local()) {
            if let Some(is_used) = is_used.get_mut(local.index()) {
                *is_used = true;
            }
        }
        let (structure, namer, selectors) = (Structure::new(body), Namer::default(), Vec::new());
        Self { printer, body, structure, namer, is_used, position: 0, selectors, depth: 1, line: None, file: None }
    }

    pub(super) fn function_parameters(&mut self) -> fmt::Result {
        let parameters = self.take_all(Op::Param);
        self.printer.write_str("(")?;
        self.receivers(parameters, &[])?;
        self.printer.write_str(")")
    }

    pub(super) fn instructions(&mut self) -> fmt::Result {
        while let Some(&local) = self.body.order.get(self.position) {
            let position = self.position;
            self.position += 1;
            match self.body[local].op {
                Op::If | Op::Switch | Op::Loop => self.open_construct(position, local)?,
                Op::Else if self.is_empty_else(position) => self.position += 1,
                Op::Else | Op::Continuing => self.next_region(local)?,
                Op::Case | Op::Default => self.case(position, local)?,
                Op::End => self.close_construct(position, local)?,
                _ if self.is_implied_yield(position) => {}
                _ => self.instruction(local)?,
            }
        }
        Ok(())
    }

    fn op_at(&self, position: usize) -> Option<Op> {
        self.body.order.get(position).map(|&local| self.body[local].op)
    }

    /// Moves past the instructions ahead that are an `op`.
    fn take_all(&mut self, op: Op) -> &'a [Local] {
        let taken = self.all_at(self.position, op);
        self.position += taken.len();
        taken
    }

    fn all_at(&self, position: usize, op: Op) -> &'a [Local] {
        let rest = &self.body.order[position..];
        &rest[..rest.iter().take_while(|&&local| self.body[local].op == op).count()]
    }

    /// Whether there is nothing to say of an instruction but what it is.
    fn is_bare(&self, local: Local) -> bool {
        let notes = self.body.notes(local);
        let is_unannotated = notes.decorations == Decorations::NONE && self.body[local].flags.is_empty();
        is_unannotated && self.body.operands(local).is_empty() && self.is_current(notes.line)
    }

    fn is_implied_yield(&self, position: usize) -> bool {
        self.op_at(position) == Some(Op::Exit(Exit::Yield, When::Always))
            && self.is_bare(self.body.order[position])
            && matches!(self.op_at(position + 1), Some(Op::Else | Op::End))
    }

    fn is_empty_else(&self, position: usize) -> bool {
        self.is_bare(self.body.order[position]) && self.is_implied_yield(position + 1)
    }

    fn open_construct(&mut self, position: usize, local: Local) -> fmt::Result {
        let (op, operands) = (self.body[local].op, self.body.operands(local));
        self.printer.new_line(self.depth);
        let results = self.all_at(self.structure.end(position) + 1, Op::Result);
        self.receivers(results, &[])?;
        self.printer.write_str(if results.is_empty() { "" } else { " = " })?;
        let (kind, mut control) = if op == Op::Loop {
            let values = self.body.initial_values(local);
            self.printer.write_str("loop")?;
            self.parameters(values)?;
            (OperandKind::LoopControl, &operands[..operands.len() - values.len()])
        } else {
            let (&subject, control) = operands.split_first().unwrap_or((&Operand::Literal(0), &[]));
            self.printer.write_str(if op == Op::If { "if " } else { "switch " })?;
            self.printer.operand(subject, None)?;
            if op == Op::Switch {
                self.selectors.push(View { module: self.printer.module, body: self.body }.type_of(subject));
            }
            (OperandKind::SelectionControl, control)
        };
        if let Some(&Operand::Literal(mask @ 1..)) = control.split_off_first() {
            self.printer.attribute().write_str("control(")?;
            self.printer.enumerants(kind, mask, &mut control)?;
            self.printer.write_str(")")?;
        }
        self.open_brace(local)
    }

    fn next_region(&mut self, local: Local) -> fmt::Result {
        self.close_brace()?;
        self.printer.write_str(if self.body[local].op == Op::Else { " else" } else { " continuing" })?;
        self.parameters(&[])?;
        self.open_brace(local)
    }

    fn case(&mut self, position: usize, local: Local) -> fmt::Result {
        if self.op_at(position.wrapping_sub(1)) != Some(Op::Switch) {
            self.close_brace()?;
        }
        self.printer.new_line(self.depth);
        let kind = self.printer.module.kind(self.selectors.last().copied().unwrap_or(Type::U32));
        let mut separator = "case ";
        for label in self.body.case_labels(local) {
            self.printer.write_str(std::mem::replace(&mut separator, ", "))?;
            write_scalar(self.printer, kind, label)?;
        }
        self.printer.write_str(match (self.body[local].op, separator) {
            (Op::Default, ", ") => ", default",
            (Op::Default, _) => "default",
            (_, ", ") => "",
            _ => "case",
        })?;
        self.parameters(self.body.initial_values(local))?;
        self.open_brace(local)
    }

    fn close_construct(&mut self, position: usize, local: Local) -> fmt::Result {
        if self.op_at(self.structure.construct(position)) == Some(Op::Switch) {
            self.selectors.pop();
            self.close_brace()?;
        }
        self.close_brace()?;
        self.take_all(Op::Result);
        self.attributes(local, Symbol::EMPTY)
    }

    fn open_brace(&mut self, marker: Local) -> fmt::Result {
        self.attributes(marker, Symbol::EMPTY)?;
        self.depth += 1;
        self.printer.write_str(" {")
    }

    fn close_brace(&mut self) -> fmt::Result {
        self.depth = self.depth.saturating_sub(1);
        self.printer.new_line(self.depth);
        self.printer.write_str("}")
    }

    fn parameters(&mut self, values: &[Operand]) -> fmt::Result {
        let parameters = self.take_all(Op::Param);
        if parameters.is_empty() && values.is_empty() {
            return Ok(());
        }
        self.printer.write_str(" (")?;
        self.receivers(parameters, values)?;
        self.values(", ", values.get(parameters.len()..).unwrap_or_default())?;
        self.printer.write_str(")")
    }

    fn receivers(&mut self, receivers: &[Local], values: &[Operand]) -> fmt::Result {
        for (index, &receiver) in receivers.iter().enumerate() {
            self.printer.write_str(if index == 0 { "" } else { ", " })?;
            self.define(receiver)?;
            if let Some(&value) = values.get(index) {
                self.printer.write_str(" = ")?;
                self.printer.operand(value, Some(self.body[receiver].ty))?;
            }
            self.attributes(receiver, self.body.notes(receiver).name)?;
        }
        Ok(())
    }

    fn define(&mut self, local: Local) -> fmt::Result {
        self.printer.locals[local.index()] = Some(self.namer.label(self.printer.module, self.body.notes(local).name));
        self.printer.typed_label(local.into(), self.body[local].ty)
    }

    fn values(&mut self, mut separator: &str, values: &[Operand]) -> fmt::Result {
        values.iter().try_for_each(|&value| {
            self.printer.write_str(std::mem::replace(&mut separator, ", "))?;
            self.printer.operand(value, None)
        })
    }

    fn instruction(&mut self, local: Local) -> fmt::Result {
        let (inst, name) = (self.body[local], self.body.notes(local).name);
        self.printer.new_line(self.depth);
        if let Some(exit) = self.body.as_exit(local) {
            self.printer.write_str(EXITS[exit.exit as usize].1)?;
            self.values(" ", exit.arguments)?;
            if let Some((condition, taken_on)) = exit.condition {
                self.values(if taken_on { " if " } else { " unless " }, &[condition])?;
            }
            return self.attributes(local, Symbol::EMPTY);
        }
        let is_named = name != Symbol::EMPTY && (inst.op.code().has_result() || matches!(inst.op, Op::Std(_)));
        if inst.ty != Type::VOID || self.is_used[local.index()] || is_named {
            self.define(local)?;
            self.printer.write_str(" = ")?;
        }
        self.printer.operation(inst.op, self.body.operands(local))?;
        self.attributes(local, if is_named { name } else { Symbol::EMPTY })
    }

    fn attributes(&mut self, local: Local, name: Symbol) -> fmt::Result {
        let notes = self.body.notes(local);
        for (_, decoration) in FLAGS.into_iter().filter(|&(flag, _)| self.body[local].flags.contains(flag)) {
            write!(self.printer.attribute(), "{decoration}")?;
        }
        if !self.is_current(notes.line) {
            self.line(notes.line)?;
        }
        self.printer.annotations(name, notes.decorations)
    }

    fn line(&mut self, id: LineId) -> fmt::Result {
        self.line = (id != LineId::NONE).then(|| self.printer.module.lines[id]);
        let Some(Line { file, line, column }) = self.line else { return self.printer.attribute().write_str("no_line") };
        write!(self.printer.attribute(), "line({line}")?;
        if column != 0 {
            write!(self.printer, ":{column}")?;
        }
        if !self.file.replace(file).is_some_and(|last| self.is_same_file(last, file)) {
            self.printer.write_str(", ")?;
            self.printer.string(file)?;
        }
        self.printer.write_str(")")
    }

    fn is_current(&self, id: LineId) -> bool {
        let new = self.printer.module.lines[id];
        self.line.map_or(id == LineId::NONE, |old| {
            id != LineId::NONE
                && (old.line, old.column) == (new.line, new.column)
                && self.is_same_file(old.file, new.file)
        })
    }

    fn is_same_file(&self, a: Symbol, b: Symbol) -> bool {
        a == b || self.printer.module.string(a) == self.printer.module.string(b)
    }
}
