//! A function's instructions. Its control flow is in `flow`.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula_grammar::{Code, Decoration, ExtSet};

use super::flow::{Edge, Open, Target};
use super::{Writer, is_exported};
use crate::{Body, Error, Exit, Func, LineId, Local, Op, Operand, Structure, Symbol, TypeKind};

/// What is kept from function to function only for its memory.
#[derive(Default)]
pub(super) struct Scratch<'m> {
    pub(super) structure: Structure,
    /// By the position of a marker, the block that follows it.
    pub(super) targets: Vec<Target>,
    pub(super) edges: Vec<Edge<'m>>,
    pub(super) open: Vec<Open>,
    /// The positions of the cases that another falls into.
    pub(super) fallen_into: FxHashSet<usize>,
    /// By its id, each `OpSampledImage` and its block.
    sampled_images: FxHashMap<u32, (Local, u32)>,
}

pub(super) struct FunctionWriter<'w, 'm> {
    pub(super) writer: &'w mut Writer<'m>,
    pub(super) scratch: &'w mut Scratch<'m>,
    pub(super) body: &'m Body,
    /// The label of the block being filled.
    pub(super) block: u32,
    /// The position of the loop that this block is the header of.
    pub(super) header_of: Option<usize>,
    /// The line in force, which ends with its block.
    line: LineId,
    /// The last file that a line named, with its id.
    file: Option<(Symbol, u32)>,
}

impl<'m> Writer<'m> {
    pub(super) fn function(&mut self, function: Func, scratch: &mut Scratch<'m>) -> Result<(), Error> {
        let data = &self.module.functions[function];
        let (id, body) = (self.ids.reach(Operand::Function(function)), &data.body);
        if data.is_imported() {
            if !self.module.has_decoration(data.decorations, Decoration::LinkageAttributes)
                || is_exported(self.module, data.decorations)
            {
                return Err(Error::invalid("a function that is not imported has no code").at(data.offset));
            }
            std::mem::swap(&mut self.code, &mut self.prototypes);
        }
        self.code.write(Code::Function, [self.ids.ty(data.result), id, data.control.0, self.ids.signature(function)]);
        self.annotate(id, data.name, data.decorations);
        self.ids.locals.clear();
        self.ids.locals.resize(body.local_count(), Operand::Literal(0));
        for &parameter in body.order.iter().take(data.parameters.len()) {
            let (ty, id) = (self.ids.ty(body[parameter].ty), self.ids.define(parameter));
            self.code.write(Code::FunctionParameter, [ty, id]);
            self.annotate_local(id, body, parameter);
        }
        if !data.is_imported() {
            let mut writer = FunctionWriter {
                writer: self,
                scratch,
                body,
                block: 0,
                header_of: None,
                line: LineId::NONE,
                file: None,
            };
            writer.entry_block();
            writer.control_flow(data.parameters.len()).map_err(|error| error.at(data.offset))?;
        }
        self.code.write(Code::FunctionEnd, []);
        if data.is_imported() {
            std::mem::swap(&mut self.code, &mut self.prototypes);
        }
        Ok(())
    }
}

impl FunctionWriter<'_, '_> {
    /// Starts the first block with every variable, and looks ahead at the structure.
    fn entry_block(&mut self) {
        let (body, scratch) = (self.body, &mut *self.scratch);
        scratch.structure.compute(body);
        scratch.targets.clear();
        scratch.targets.resize(body.order.len(), Target::default());
        scratch.edges.clear();
        (scratch.fallen_into, scratch.sampled_images) = Default::default();
        let label = self.writer.ids.fresh();
        self.start_block(label);
        let mut depth = 0_u32;
        for (position, &local) in body.order.iter().enumerate() {
            match body[local].op {
                Op::If | Op::Switch | Op::Loop => depth += 1,
                Op::End => depth -= 1,
                Op::Exit(Exit::Fallthrough, _) => {
                    self.scratch.fallen_into.insert(self.scratch.structure.destination(position, Exit::Fallthrough));
                }
                Op::Core(Code::Variable | Code::UntypedVariableKHR) => {
                    let operands = body.operands(local);
                    let stored = usize::from(self.stored_initializer(local, depth != 0).is_some());
                    self.write(local, body[local].op.code(), &operands[..operands.len() - stored]);
                }
                _ => {}
            }
        }
    }

    /// A variable's initializer, if it is not constant or has to take effect each time that control passes it.
    fn stored_initializer(&self, variable: Local, is_nested: bool) -> Option<Operand> {
        let initializer = self.body.operands(variable).last().copied();
        initializer.filter(|value| value.is_value() && (is_nested || value.local().is_some()))
    }

    pub(super) fn start_block(&mut self, label: u32) {
        self.writer.code.write(Code::Label, [label]);
        (self.block, self.line) = (label, LineId::NONE);
    }

    /// Says that what follows comes from the line of `local`.
    #[inline]
    pub(super) fn locate(&mut self, local: Local) {
        let line = self.body.notes(local).line;
        if line != self.line {
            self.change_line(line);
        }
    }

    fn change_line(&mut self, id: LineId) {
        let module = self.writer.module;
        let (line, previous) = (module.lines[id], std::mem::replace(&mut self.line, id));
        if id == LineId::NONE {
            return self.writer.code.write(Code::NoLine, []);
        }
        let file = match self.file {
            Some((symbol, file)) if symbol == line.file => file,
            _ => self.writer.ids.string(module.string(line.file)),
        };
        let (before, same_file) = (module.lines[previous], self.file.is_some_and(|it| it.1 == file));
        self.file = Some((line.file, file));
        if previous == LineId::NONE || !same_file || (before.line, before.column) != (line.line, line.column) {
            self.writer.code.write(Code::Line, [file, line.line, line.column]);
        }
    }

    /// Writes an instruction that is not structure.
    #[inline]
    pub(super) fn operation(&mut self, local: Local) {
        let (inst, operands) = (self.body[local], self.body.operands(local));
        if !self.scratch.sampled_images.is_empty() {
            operands.iter().filter_map(|operand| operand.local()).for_each(|operand| self.bring_into_block(operand));
        }
        match inst.op {
            Op::Std(op) => {
                self.locate(local);
                let Writer { ids, code, .. } = self.writer;
                let (ty, id) = (ids.ty(inst.ty), ids.define(local));
                let start = code.begin(Code::ExtInst, [ty, id, ids.set(ExtSet::GlslStd450.name()), op.get().0]);
                ids.complete(code, start, operands);
                self.writer.annotate_local(id, self.body, local);
            }
            Op::Core(Code::Variable | Code::UntypedVariableKHR) => {
                if let Some(value) = self.stored_initializer(local, !self.scratch.open.is_empty()) {
                    self.locate(local);
                    let Writer { ids, code, .. } = self.writer;
                    code.write(Code::Store, [ids.word(local.into()), ids.word(value)]);
                }
            }
            // Two types of the source may be one here, and `OpCopyLogical` needs two.
            Op::Core(Code::CopyLogical) if self.view().type_of(operands[0]) == inst.ty => {
                self.write(local, Code::CopyObject, operands);
            }
            Op::Core(Code::SampledImage) => self.combine(local),
            op => _ = self.write(local, op.code(), operands),
        }
    }

    pub(super) fn view(&self) -> crate::View<'_> {
        crate::View { module: self.writer.module, body: self.body }
    }

    /// Returns the id of the result, or zero.
    #[inline]
    fn write(&mut self, local: Local, opcode: Code, operands: &[Operand]) -> u32 {
        self.locate(local);
        let Writer { ids, code, .. } = self.writer;
        let start = code.begin(opcode, []);
        if opcode.has_result_type() {
            code.words.push(ids.ty(self.body[local].ty));
        }
        if !opcode.has_result() {
            ids.complete(code, start, operands);
            return 0;
        }
        let id = ids.define(local);
        code.words.push(id);
        ids.complete(code, start, operands);
        self.writer.annotate_local(id, self.body, local);
        id
    }

    fn combine(&mut self, local: Local) {
        let id = self.write(local, Code::SampledImage, self.body.operands(local));
        self.scratch.sampled_images.insert(id, (local, self.block));
    }

    /// The result of `OpSampledImage` may only be used in its own block, so another block makes it again.
    fn bring_into_block(&mut self, value: Local) {
        if matches!(self.writer.module.kind(self.body[value].ty), TypeKind::SampledImage(_))
            && let Operand::Literal(id) = self.writer.ids.resolve(value.into())
            && let Some(&(source, block)) = self.scratch.sampled_images.get(&id)
            && block != self.block
        {
            self.combine(source);
            self.writer.ids.locals[value.index()] = self.writer.ids.resolve(source.into());
        }
    }
}
