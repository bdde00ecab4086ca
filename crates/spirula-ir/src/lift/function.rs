//! A function's instructions, and the values that flow along its edges. Its control flow is in `flow`.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use spirula_binary::RawInstruction;
use spirula_grammar::{Class, Code, ExtSet, GlslStd450};

use super::flow::Frame;
use super::index::{Block, Entity, FunctionSpan};
use super::operands::is_extended;
use super::switch::CaseTarget;
use super::usual::Staged;
use super::{Lifter, fixed};
use crate::limits::MAX_OPERANDS;
use crate::scopes::close_scopes;
use crate::{Body, Error, Func, Line, LineId, Local, Notes, Op, Operand, Type, View};

/// Up to this many incoming edges, a phi is searched rather than indexed.
const SHORT_PHI: usize = 8;

pub(super) struct FunctionLifter<'l, 'a> {
    pub(super) lifter: &'l mut Lifter<'a>,
    pub(super) span: FunctionSpan,
    pub(super) result: Type,
    pub(super) body: Body,
    pub(super) frames: Vec<Frame>,
    pub(super) cases: Vec<CaseTarget>,
    /// The values for the phis of the block that is entered next.
    pub(super) arguments: Vec<Operand>,
    /// The region being filled.
    pub(super) region: u32,
    earlier_copies: FxHashMap<Local, Local>,
    /// The incoming id by (phi's offset, predecessor), for long phis. Predecessor 0 marks a phi as indexed.
    incoming: FxHashMap<(u32, u32), u32>,
    pub(super) line: LineId,
}

impl Lifter<'_> {
    /// `body` is only for its memory.
    pub(super) fn functions(&mut self, body: Body) -> Result<(), Error> {
        let spans = std::mem::take(&mut self.index.functions);
        let mut lifter = FunctionLifter {
            lifter: self,
            span: FunctionSpan { words: 0..0, blocks: 0..0 },
            result: Type::VOID,
            body,
            frames: Vec::new(),
            cases: Vec::new(),
            arguments: Vec::new(),
            region: 0,
            earlier_copies: FxHashMap::default(),
            incoming: FxHashMap::default(),
            line: LineId::NONE,
        };
        for (index, span) in spans.iter().cloned().enumerate() {
            let offset = span.words.start;
            lifter.function(Func::new(index), span).map_err(|error| error.at(offset))?;
        }
        self.index.functions = spans;
        self.resolve_lists()
    }
}

impl<'a> FunctionLifter<'_, 'a> {
    fn function(&mut self, function: Func, span: FunctionSpan) -> Result<(), Error> {
        // An instruction takes at least four words on average, a block adds a marker, and legalization adds a few.
        // Among many small functions, that spare room would be half of the memory.
        let room = if self.lifter.module.functions.len() > 64 { 0 } else { 8 };
        self.body.renew(span.words.len() / 4 + span.blocks.len() + room);
        (self.span, self.result) = (span, self.lifter.module.functions[function].result);
        (self.region, self.line) = (self.lifter.regions.open_function(), LineId::NONE);
        self.earlier_copies = FxHashMap::default();

        let header = self.lifter.binary.instructions_from(self.span.words.start as usize);
        for instruction in header.take_while(|it| !matches!(it.code(), Code::Label | Code::FunctionEnd)) {
            if instruction.code() == Code::FunctionParameter {
                let [ty, id] = fixed(instruction)?;
                let parameter = self.emit(Op::Param, self.lifter.ty(ty)?, &[], instruction.offset() as u32);
                self.define_in(self.region, id, parameter)?;
            }
        }
        if !self.body.types().eq(self.lifter.module.functions[function].parameters.iter().copied()) {
            return Err(Error::invalid("wrong type: a function's parameters must be those of its function type"));
        }
        if !self.span.blocks.is_empty() {
            self.control_flow()?;
        }
        // Instructions were made in their order.
        self.body.order.extend((0..self.body.local_count() as u32).map(Local));
        if self.lifter.regions.close_function() {
            close_scopes(&self.lifter.module, &mut self.body, &self.earlier_copies, &mut self.lifter.budget)?;
        }
        std::mem::swap(&mut self.lifter.module.functions[function].body, &mut self.body);
        Ok(())
    }

    pub(super) fn open_region(&mut self) {
        self.region = self.lifter.regions.open();
    }

    #[inline(always)]
    fn notes(&self, offset: u32) -> Notes {
        Notes { line: self.line, offset, ..Notes::NONE }
    }

    pub(super) fn emit(&mut self, op: Op, ty: Type, operands: &[Operand], offset: u32) -> Local {
        self.body.create(op, ty, operands, self.notes(offset))
    }

    /// Makes `id` stand for `local`, which takes its name and decorations.
    fn define_in(&mut self, region: u32, id: u32, local: Local) -> Result<(), Error> {
        let slot = self.lifter.index.slots.get_mut(id);
        if let Entity::Operand(Operand::Local(earlier)) = slot.entity {
            self.earlier_copies.insert(local, earlier);
        }
        (slot.entity, slot.ty, slot.region) = (Entity::Operand(local.into()), self.body[local].ty, region);
        if slot.annotations != 0 {
            (*self.body.flags_mut(local), self.body.notes_mut(local).decorations) = self.lifter.flags_of(id)?;
        }
        self.body.notes_mut(local).name = self.lifter.name(id)?;
        Ok(())
    }

    #[inline]
    pub(super) fn view(&self) -> View<'_> {
        View { module: &self.lifter.module, body: &self.body }
    }

    /// Emits an instruction whose operands are `leading` and then `self.arguments`.
    pub(super) fn emit_with_arguments(&mut self, op: Op, leading: &[Operand], offset: u32) -> Result<(), Error> {
        let count = leading.len() + self.arguments.len();
        if count > MAX_OPERANDS {
            return Err(Error::limit(format!("a block has more than {MAX_OPERANDS} phis")));
        }
        leading.iter().chain(&self.arguments).for_each(|&operand| self.body.stage(operand));
        self.body.create_staged(op, Type::VOID, count, self.notes(offset));
        Ok(())
    }

    /// The value of `id`, with its type.
    pub(super) fn value(&mut self, id: u32) -> Result<(Operand, Type), Error> {
        let operand = self.lifter.operand(id)?;
        match self.lifter.index.slots.get(id).ty {
            Type::VOID => Err(self.lifter.misuse(id, "a value")),
            ty => Ok((operand, ty)),
        }
    }

    pub(super) fn block_index(&self, label: u32) -> Result<usize, Error> {
        match self.lifter.index.slots.get(label).entity {
            Entity::Block(index) if self.span.blocks.contains(&(index as usize)) => Ok(index as usize),
            _ => Err(self.lifter.misuse(label, "a block of this function")),
        }
    }

    pub(super) fn block(&mut self, label: u32) -> Result<&mut Block, Error> {
        let index = self.block_index(label)?;
        Ok(&mut self.lifter.index.blocks[index])
    }

    pub(super) fn phis(&self, block: Block) -> impl Iterator<Item = RawInstruction<'a>> + use<'a> {
        let head = self.lifter.binary.instructions_from(block.start as usize);
        head.take_while(move |it| it.offset() < block.phis_end as usize).filter(|it| it.code() == Code::Phi)
    }

    /// Sets `self.arguments` to what the phis of `to` take from `from`.
    pub(super) fn follow_edge(&mut self, from: u32, to: u32) -> Result<(), Error> {
        self.arguments.clear();
        let block = *self.block(to)?;
        if block.phis_end == block.start {
            return Ok(());
        }
        for phi in self.phis(block) {
            let argument = self.incoming_value(phi, from).map_err(|error| error.at(phi.offset() as u32))?;
            self.arguments.push(argument);
        }
        self.lifter.budget.spend(self.arguments.len(), "passing values to phis")
    }

    fn incoming_value(&mut self, phi: RawInstruction<'_>, from: u32) -> Result<Operand, Error> {
        let [ty, _] = fixed(phi)?;
        let (pairs, offset) = (phi.operand_words()[2..].as_chunks::<2>().0, phi.offset() as u32);
        let id = if pairs.len() <= SHORT_PHI {
            pairs.iter().find(|pair| pair[1] == from).map(|pair| pair[0])
        } else {
            if self.incoming.insert((offset, 0), 0).is_none() {
                self.incoming.extend(pairs.iter().map(|&[id, predecessor]| ((offset, predecessor), id)));
            }
            self.incoming.get(&(offset, from)).copied()
        };
        let id = id.ok_or_else(|| Error::invalid(format!("OpPhi has no value for its predecessor %{from}")))?;
        let (value, found) = self.value(id)?;
        if found != self.lifter.ty(ty)? {
            return Err(self.lifter.misuse(id, "of the phi's type"));
        }
        Ok(value)
    }

    /// Emits a `Param` or `Result` for each phi of a block, and makes them `self.arguments`.
    pub(super) fn receive(&mut self, op: Op, label: u32) -> Result<(), Error> {
        self.arguments.clear();
        let block = *self.block(label)?;
        for phi in self.phis(block) {
            let receiver = self.emit(op, self.lifter.ty(fixed::<2>(phi)?[0])?, &[], phi.offset() as u32);
            self.arguments.push(receiver.into());
        }
        Ok(())
    }

    /// Lifts a block up to its merge instruction or branch. If `self.arguments` were made for its phis, `received` is
    /// their region.
    pub(super) fn straight_code(&mut self, block: Block, received: Option<u32>) -> Result<(), Error> {
        let words = (block.terminator - block.start) as usize + 1;
        self.lifter.budget.spend(words, "copying blocks that several arms share")?;
        self.line = LineId::NONE;
        let mut phis = 0;
        for instruction in self.lifter.binary.instructions_from(block.start as usize) {
            let (code, offset) = (instruction.code(), instruction.offset() as u32);
            if let Some(staged) = self.stage_usual(instruction) {
                self.emit_staged(staged, instruction)?;
                continue;
            }
            match code {
                Code::Branch | Code::BranchConditional | Code::Switch => break,
                Code::SelectionMerge | Code::LoopMerge | Code::Nop => Ok(()),
                Code::Return if self.result == Type::VOID && instruction.operand_words().is_empty() => {
                    self.emit(code.into(), Type::VOID, &[], offset);
                    break;
                }
                Code::Phi => {
                    phis += 1;
                    self.phi(instruction, self.arguments[phis - 1], received)
                }
                Code::Line => self.set_line(instruction),
                Code::NoLine => {
                    self.line = LineId::NONE;
                    Ok(())
                }
                Code::Undef => self.lifter.constant_declaration(instruction),
                _ => self.operation(instruction),
            }
            .map_err(|error| error.at(offset))?;
            if offset == block.terminator {
                break;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn emit_staged(
        &mut self,
        Staged { op, ty, id, operands }: Staged,
        instruction: RawInstruction<'_>,
    ) -> Result<(), Error> {
        let offset = instruction.offset() as u32;
        let local = self.body.create_staged(op, ty, operands, self.notes(offset));
        debug_assert!(instruction.for_each_operand(&self.lifter.index, drop).is_ok());
        debug_assert!(self.view().check_operation(op, ty, self.body.operands(local)).is_ok());
        if id == 0 {
            return Ok(());
        }
        let slot = self.lifter.index.slots.get_mut(id);
        if slot.name | slot.annotations | slot.region != 0 {
            return self.define_in(self.region, id, local).map_err(|error| error.at(offset));
        }
        (slot.entity, slot.ty, slot.region) = (Entity::Operand(local.into()), ty, self.region);
        Ok(())
    }

    fn phi(&mut self, phi: RawInstruction<'_>, argument: Operand, received: Option<u32>) -> Result<(), Error> {
        let (region, local) = received.zip(argument.local()).unwrap_or_else(|| {
            let ty = self.view().type_of(argument);
            (self.region, self.emit(Code::CopyObject.into(), ty, &[argument], phi.offset() as u32))
        });
        self.define_in(region, phi.words()[2], local)
    }

    #[inline(never)]
    fn operation(&mut self, instruction: RawInstruction<'_>) -> Result<(), Error> {
        let (code, result_type, result) = (instruction.code(), instruction.result_type(), instruction.result_id());
        let (mut op, mut skip) = (Op::Core(code), usize::from(code.has_result()) + usize::from(code.has_result_type()));
        if is_extended(code) {
            let [_, id, import, number] = fixed(instruction)?;
            if self.lifter.is_dropped(instruction, true)? {
                self.lifter.index.slots.get_mut(id).entity = Entity::Dropped;
                return Ok(());
            }
            if let Entity::Set(Some(ExtSet::GlslStd450), _) = self.lifter.index.slots.get(import).entity {
                GlslStd450(number)
                    .entry()
                    .ok_or_else(|| Error::invalid(format!("GLSL.std.450 has no instruction {number}")))?;
                (op, skip) = (GlslStd450(number).into(), 4);
            }
        } else if !is_ordinary(code) && is_declaration(code) {
            return Err(Error::invalid(format!("{code} cannot stand inside a block")));
        }
        self.lifter.read_known_operands(instruction, skip)?;
        let ty = if let Some(ty) = result_type { self.lifter.ty(ty)? } else { Type::VOID };
        // Some producers give a function that returns nothing a variable for its result.
        if code == Code::Variable && self.lifter.module.pointee(ty) == Some(Type::VOID) {
            return Ok(());
        }
        let operands = &self.lifter.operands;
        self.view().check_operation(op, ty, operands)?;
        if matches!(code, Code::Return | Code::ReturnValue) {
            self.view().check_return(self.result, operands)?;
        }
        let local = self.body.create(op, ty, operands, self.notes(instruction.offset() as u32));
        result.map_or(Ok(()), |id| self.define_in(self.region, id, local))
    }

    fn set_line(&mut self, instruction: RawInstruction<'_>) -> Result<(), Error> {
        if self.lifter.debug_info {
            let [file, line, column] = fixed(instruction)?;
            let Ok(Operand::String(file)) = self.lifter.operand(file) else {
                return Err(self.lifter.misuse(file, "a string"));
            };
            self.line = self.lifter.module.lines.push(Line { file, line, column });
        }
        Ok(())
    }
}

/// Spares most operations a look at the grammar.
#[inline]
fn is_ordinary(code: Code) -> bool {
    (Code::Variable..=Code::InBoundsAccessChain).contains(&code)
        || (Code::VectorExtractDynamic..=Code::BitCount).contains(&code)
}

#[inline]
fn is_declaration(code: Code) -> bool {
    let class = code.entry().and_then(|entry| entry.class());
    code == Code::FunctionParameter
        || matches!(
            class,
            Some(
                Class::Debug
                    | Class::Annotation
                    | Class::Extension
                    | Class::ModeSetting
                    | Class::TypeDeclaration
                    | Class::ConstantCreation
            )
        )
}
