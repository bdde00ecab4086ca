//! From the IR to text. The module need not be valid, so that a broken one can be looked at.

mod body;
mod labels;
mod operands;

use std::collections::HashMap;
use std::fmt::{self, Write};

use spirula_grammar::{FunctionControl, MemoryModel, OperandKind, Version};

use super::{VERSION, has_identity};
use crate::{Constant, ConstantKind, Decorations, Func, Global, Member, Module, Operand, Struct, Symbol, Type};
use labels::{Label, Labels};

/// A list goes on in a new line after this column.
const WRAP_COLUMN: usize = 100;

/// Writes a module in the text form, in a size that is linear in its own.
///
/// Word offsets are left out, and so are nameless types and constants that nothing uses.
pub fn print(module: &Module) -> String {
    let mut printer = Printer {
        module,
        out: String::with_capacity(48 * module.size()),
        line_start: 0,
        in_attributes: false,
        labels: Labels::new(module),
        locals: Vec::new(),
        long_strings: Vec::new(),
        numbers_by_text: HashMap::new(),
        numbers_by_symbol: HashMap::new(),
    };
    printer.module().expect("a string takes any text");
    printer.out
}

struct Printer<'a> {
    module: &'a Module,
    out: String,
    line_start: usize,
    /// Whether a `[` waits to be closed.
    in_attributes: bool,
    labels: Labels,
    /// The labels of the function in hand.
    locals: Vec<Option<Label>>,
    /// The strings that are declared at the end, in the order of their numbers.
    long_strings: Vec<&'a str>,
    numbers_by_text: HashMap<&'a str, usize>,
    numbers_by_symbol: HashMap<Symbol, usize>,
}

impl Write for Printer<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.out.write_str(text)
    }
}

impl Printer<'_> {
    fn module(&mut self) -> fmt::Result {
        let module = self.module;
        self.header()?;
        self.paragraph();
        for index in 0..self.labels.declared.len() {
            match self.labels.declared[index] {
                Operand::Type(ty) if self.labels.get(Operand::Type(ty)).is_none() => {
                    self.write_str("forward ")?;
                    self.ty(ty)?;
                }
                Operand::Type(ty) => self.type_declaration(ty)?,
                Operand::Constant(constant) => self.constant_declaration(constant)?,
                Operand::Global(global) => self.global(global)?,
                _ => {}
            }
            self.new_line(0);
        }
        for function in module.functions.keys() {
            self.paragraph();
            self.function(function)?;
            self.new_line(0);
        }
        self.paragraph();
        self.string_declarations()?;
        self.out.truncate(self.out.trim_end().len() + 1);
        Ok(())
    }

    fn header(&mut self) -> fmt::Result {
        let module = self.module;
        writeln!(self, "spir {VERSION}")?;
        if module.version != Version::new(1, 0) {
            writeln!(self, "spirv_version {}", module.version)?;
        }
        if module.memory_model != MemoryModel::GLSL450 {
            writeln!(self, "memory_model {}", module.memory_model)?;
        }
        for capability in &module.declared_capabilities {
            writeln!(self, "capability {capability}")?;
        }
        for &extension in &module.declared_extensions {
            self.write_str("extension ")?;
            self.string(extension)?;
            self.new_line(0);
        }
        for &(code, operands) in &module.preamble {
            self.operation(code.into(), module.list(operands))?;
            self.new_line(0);
        }
        self.paragraph();
        for entry in &module.entry_points {
            write!(self, "entry {} ", entry.stage)?;
            self.string(entry.name)?;
            self.write_str(" = ")?;
            self.operand(Operand::Function(entry.function), None)?;
            self.write_str(if entry.interface.is_empty() { "" } else { " uses " })?;
            self.wrapped(&entry.interface, |printer, _, global| printer.operand(global.into(), None))?;
            self.new_line(0);
        }
        Ok(())
    }

    fn type_declaration(&mut self, ty: Type) -> fmt::Result {
        let Some(definition) = self.module.as_struct(ty) else {
            self.write_str("type ")?;
            self.ty(ty)?;
            self.write_str(" = ")?;
            return self.type_definition(ty);
        };
        let Struct { name, decorations, members } = definition;
        self.write_str("struct ")?;
        self.ty(ty)?;
        self.annotations(*name, *decorations)?;
        self.write_str(" {")?;
        for (index, member) in members.iter().enumerate() {
            self.new_line(1);
            self.member(index, member)?;
        }
        if !members.is_empty() {
            self.new_line(0);
        }
        self.write_str("}")
    }

    fn member(&mut self, index: usize, member: &Member) -> fmt::Result {
        match self.module.string(member.name) {
            "" => write!(self, "{index}")?,
            name if labels::is_short(name) => self.name(name)?,
            _ => self.string(member.name)?,
        }
        self.write_str(": ")?;
        self.ty(member.ty)?;
        if let Some(offset) = member.offset {
            write!(self.attribute(), "Offset({offset})")?;
        }
        if let Some(matrix) = member.matrix {
            write!(
                self.attribute(),
                "MatrixStride({}){}",
                matrix.stride,
                if matrix.row_major { ", RowMajor" } else { "" }
            )?;
        }
        self.annotations(Symbol::EMPTY, member.decorations)
    }

    fn constant_declaration(&mut self, constant: Constant) -> fmt::Result {
        let (module, data) = (self.module, self.module.constants[constant]);
        self.write_str("const ")?;
        self.typed_label(constant.into(), data.ty)?;
        self.write_str(" = ")?;
        self.constant_definition(data.ty, data.kind)?;
        if !has_identity(data.kind, data.decorations) && !labels::is_interned(module, constant) {
            self.attribute().write_str("distinct")?;
        }
        self.annotations(data.name, data.decorations)
    }

    /// A constant's value, where its type is known.
    fn constant_definition(&mut self, ty: Type, kind: ConstantKind) -> fmt::Result {
        let module = self.module;
        if let ConstantKind::Specializable(_) | ConstantKind::Operation(..) = kind {
            self.write_str("spec ")?;
        }
        match kind {
            ConstantKind::Scalar(bits) | ConstantKind::Specializable(bits) => {
                super::number::write_scalar(self, module.kind(ty), bits)
            }
            ConstantKind::Null => self.write_str("null"),
            ConstantKind::Undefined => self.write_str("undef"),
            ConstantKind::Composite(parts) => {
                self.write_str("(")?;
                self.wrapped(module.list(parts), |printer, index, part| {
                    printer.operand(part, module.part_type(ty, Some(index as u32)))
                })?;
                self.write_str(")")
            }
            ConstantKind::Operation(code, operands) | ConstantKind::Instruction(code, operands) => {
                self.operation(code.into(), module.list(operands))
            }
        }
    }

    fn global(&mut self, global: Global) -> fmt::Result {
        let data = self.module.globals[global];
        self.write_str("var ")?;
        self.typed_label(global.into(), data.ty)?;
        if let Some(initializer) = data.initializer {
            self.write_str(" = ")?;
            self.operand(initializer, self.module.pointee(data.ty))?;
        }
        if let Some(contents) = data.untyped_contents {
            self.attribute().write_str("contents(")?;
            self.ty(contents)?;
            self.write_str(")")?;
        }
        self.annotations(data.name, data.decorations)
    }

    fn function(&mut self, id: Func) -> fmt::Result {
        let (module, function) = (self.module, &self.module.functions[id]);
        self.write_str("fn ")?;
        self.operand(Operand::Function(id), None)?;
        let mut body = body::BodyPrinter::new(self, &function.body);
        body.function_parameters()?;
        let printer = &mut *body.printer;
        if function.result != Type::VOID {
            printer.write_str(" -> ")?;
            printer.ty(function.result)?;
        }
        if function.control != FunctionControl::None {
            write!(printer.attribute(), "control({})", function.control)?;
        }
        printer.annotations(function.name, function.decorations)?;
        if function.is_imported() && function.modes.is_empty() {
            return Ok(());
        }
        printer.write_str(" {")?;
        for &(mode, operands) in &function.modes {
            printer.new_line(1);
            printer.write_str("mode ")?;
            printer.enumerant_with(OperandKind::ExecutionMode, mode.0, module.list(operands))?;
        }
        body.instructions()?;
        self.new_line(0);
        self.write_str("}")
    }

    fn string_declarations(&mut self) -> fmt::Result {
        for (index, text) in std::mem::take(&mut self.long_strings).into_iter().enumerate() {
            write!(self, "string @{} =", self.labels.last_number + 1 + index)?;
            for line in text.split_inclusive('\n') {
                self.new_line(1);
                self.quoted(line)?;
            }
            self.new_line(0);
        }
        Ok(())
    }

    fn typed_label(&mut self, operand: Operand, ty: Type) -> fmt::Result {
        self.operand(operand, None)?;
        self.write_str(": ")?;
        self.ty(ty)
    }

    /// Ends the attributes with the decorations, and with the name if it is too long for a label.
    fn annotations(&mut self, name: Symbol, decorations: Decorations) -> fmt::Result {
        let module = self.module;
        for decorated in module.decorations(decorations) {
            self.attribute().enumerant_with(
                OperandKind::Decoration,
                decorated.kind.0,
                module.list(decorated.operands),
            )?;
        }
        if !labels::is_short(module.string(name)) {
            self.attribute().write_str("name(")?;
            self.string(name)?;
            self.write_str(")")?;
        }
        let close = if std::mem::take(&mut self.in_attributes) { "]" } else { "" };
        self.write_str(close)
    }

    /// Starts an attribute. [`annotations`](Self::annotations) closes the brackets.
    fn attribute(&mut self) -> &mut Self {
        self.out.push_str(if std::mem::replace(&mut self.in_attributes, true) { ", " } else { " [" });
        self
    }

    fn wrapped<T: Copy>(&mut self, items: &[T], write: impl Fn(&mut Self, usize, T) -> fmt::Result) -> fmt::Result {
        // A vector stays in one piece.
        let may_wrap = items.len() > 4;
        for (index, &item) in items.iter().enumerate() {
            if index > 0 && may_wrap && self.out.len() - self.line_start > WRAP_COLUMN {
                self.write_str(",")?;
                self.new_line(2);
            } else if index > 0 {
                self.write_str(", ")?;
            }
            write(self, index, item)?;
        }
        Ok(())
    }

    /// Indentation stops growing at some depth, to keep the size linear.
    fn new_line(&mut self, depth: usize) {
        self.out.push('\n');
        self.line_start = self.out.len();
        self.out.extend(std::iter::repeat_n("  ", depth.min(24)));
    }

    /// Leaves one empty line.
    fn paragraph(&mut self) {
        if !self.out.ends_with("\n\n") {
            self.new_line(0);
        }
    }
}
