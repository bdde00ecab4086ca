//! A function's instructions, and the values that flow along its edges. Its control flow is in `flow`.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use spirula_binary::RawInstruction;
use spirula_grammar::{Class, Code, ExtSet, GlslStd450};

use super::flow::Frame;
use super::index::{Block, Entity, FunctionSpan};
use super::operands::is_extended;
use super::switch::CaseTarget;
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
    /// Whether each region is still open. Region 0 stands for none.
    pub(super) open: SmallVec<[bool; 64]>,
    /// The region of each local.
    regions: Vec<u32>,
    /// The ids that stand for locals.
    defined: Vec<u32>,
    /// Whether nothing that is lifted later could see them.
    is_last: bool,
    /// Whether some value is used outside its region.
    escapes: bool,
    earlier_copies: FxHashMap<Local, Local>,
    /// The incoming id by (phi's offset, predecessor), for long phis. Predecessor 0 marks a phi as indexed.
    incoming: FxHashMap<(u32, u32), u32>,
    pub(super) line: LineId,
}

impl Lifter<'_> {
    pub(super) fn functions(&mut self) -> Result<(), Error> {
        let spans = std::mem::take(&mut self.index.functions);
        let mut lifter = FunctionLifter {
            lifter: self,
            span: FunctionSpan { words: 0..0, blocks: 0..0 },
            result: Type::VOID,
            body: Body::default(),
            frames: Vec::new(),
            cases: Vec::new(),
            arguments: Vec::new(),
            region: 0,
            open: smallvec![false],
            regions: Vec::new(),
            defined: Vec::new(),
            is_last: false,
            escapes: false,
            earlier_copies: FxHashMap::default(),
            incoming: FxHashMap::default(),
            line: LineId::NONE,
        };
        for (index, span) in spans.into_iter().enumerate() {
            let offset = span.words.start;
            lifter.function(Func::new(index), span).map_err(|error| error.at(offset))?;
        }
        self.resolve_lists()
    }
}

impl<'a> FunctionLifter<'_, 'a> {
    fn function(&mut self, function: Func, span: FunctionSpan) -> Result<(), Error> {
        // An instruction takes at least four words on average, and legalization adds a few.
        let capacity = span.words.len() / 4 + 8;
        self.body = Body::with_capacity(capacity);
        self.regions.clear();
        self.regions.reserve(capacity);
        self.is_last = function.index() + 1 == self.lifter.module.functions.len();
        self.defined.reserve(if self.is_last { 0 } else { capacity });
        (self.span, self.result) = (span, self.lifter.module.functions[function].result);
        (self.escapes, self.line) = (false, LineId::NONE);
        self.earlier_copies = FxHashMap::default();
        self.open_region();

        let header = self.lifter.binary.instructions_from(self.span.words.start as usize);
        for instruction in header.take_while(|it| !matches!(it.code(), Code::Label | Code::FunctionEnd)) {
            if instruction.code() == Code::FunctionParameter {
                let [ty, id] = fixed(instruction)?;
                let parameter = self.emit(Op::Param, self.lifter.ty(ty)?, &[], instruction.offset() as u32);
                self.define(id, parameter)?;
            }
        }
        let types = self.body.order.iter().map(|&parameter| self.body[parameter].ty);
        if !types.eq(self.lifter.module.functions[function].parameters.iter().copied()) {
            return Err(Error::invalid("wrong type: a function's parameters must be those of its function type"));
        }
        if !self.span.blocks.is_empty() {
            self.control_flow()?;
        }
        if self.escapes {
            close_scopes(&self.lifter.module, &mut self.body, &self.earlier_copies, &mut self.lifter.budget)?;
        }
        // A later function must not see these.
        for id in self.defined.drain(..) {
            self.lifter.index.slots.get_mut(id).entity = Entity::Unlifted;
        }
        self.lifter.module.functions[function].body = std::mem::take(&mut self.body);
        Ok(())
    }

    pub(super) fn open_region(&mut self) {
        self.region = self.open.len() as u32;
        self.open.push(true);
    }

    #[inline]
    pub(super) fn view(&self) -> View<'_> {
        View { module: &self.lifter.module, body: &self.body }
    }

    #[inline(always)]
    pub(super) fn emit(&mut self, op: Op, ty: Type, operands: &[Operand], offset: u32) -> Local {
        self.regions.push(self.region);
        self.body.append(op, ty, operands, Notes { line: self.line, offset, ..Notes::NONE })
    }

    /// Emits an instruction whose operands are `leading` and then `self.arguments`.
    pub(super) fn emit_with_arguments(&mut self, op: Op, leading: &[Operand], offset: u32) -> Result<(), Error> {
        let mut operands = std::mem::take(&mut self.arguments);
        if operands.len() + leading.len() > MAX_OPERANDS {
            return Err(Error::limit(format!("a block has more than {MAX_OPERANDS} phis")));
        }
        operands.splice(0..0, leading.iter().copied());
        self.emit(op, Type::VOID, &operands, offset);
        self.arguments = operands;
        Ok(())
    }

    /// Makes `id` stand for `local`, which takes its name and decorations.
    #[inline(always)]
    pub(super) fn define(&mut self, id: u32, local: Local) -> Result<(), Error> {
        if !self.is_last {
            self.defined.push(id);
        }
        let slot = self.lifter.index.slots.get_mut(id);
        if let Entity::Operand(Operand::Local(earlier)) =
            std::mem::replace(&mut slot.entity, Entity::Operand(local.into()))
        {
            self.earlier_copies.insert(local, earlier);
        }
        let is_named = slot.name != 0;
        if slot.annotations != 0 {
            (*self.body.flags_mut(local), self.body.notes_mut(local).decorations) = self.lifter.flags_of(id)?;
        }
        if is_named {
            self.body.notes_mut(local).name = self.lifter.name(id)?;
        }
        Ok(())
    }

    #[inline]
    fn note_use(&mut self, operand: Operand) {
        if let Operand::Local(local) = operand
            && self.regions[local.index()] != self.region
        {
            self.escapes |= !self.open[self.regions[local.index()] as usize];
        }
    }

    /// The value of `id`, with its type.
    pub(super) fn value(&mut self, id: u32) -> Result<(Operand, Type), Error> {
        let operand = self.lifter.operand(id)?;
        self.note_use(operand);
        match self.view().type_of(operand) {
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

    /// Lifts a block up to its merge instruction or branch. `received` says that `self.arguments` were made for it.
    pub(super) fn straight_code(&mut self, block: Block, received: bool) -> Result<(), Error> {
        self.lifter
            .budget
            .spend((block.terminator - block.start) as usize + 1, "copying blocks that several arms share")?;
        let mut phi_index = 0;
        self.line = LineId::NONE;
        for instruction in self.lifter.binary.instructions_from(block.start as usize) {
            let offset = instruction.offset() as u32;
            match instruction.code() {
                Code::Branch | Code::BranchConditional | Code::Switch => break,
                Code::SelectionMerge | Code::LoopMerge | Code::Nop => Ok(()),
                Code::Phi => {
                    let argument = self.arguments[phi_index];
                    phi_index += 1;
                    let local = match argument {
                        Operand::Local(receiver) if received => receiver,
                        _ => self.emit(Code::CopyObject.into(), self.view().type_of(argument), &[argument], offset),
                    };
                    self.define(instruction.words()[2], local)
                }
                Code::Line => self.set_line(instruction),
                Code::NoLine => {
                    self.line = LineId::NONE;
                    Ok(())
                }
                Code::Undef => self.lifter.constant_declaration(instruction),
                Code::Load if let &[ty, id, pointer] = instruction.operand_words() => {
                    self.simple(instruction, Some([ty, id]), [pointer])
                }
                Code::Store if let &[pointer, value] = instruction.operand_words() => {
                    self.simple(instruction, None, [pointer, value])
                }
                Code::CompositeExtract if let &[ty, id, whole, index] = instruction.operand_words() => {
                    let operands = self.used(whole).map(|whole| [whole, Operand::Literal(index)]);
                    operands.and_then(|operands| self.checked(instruction, Some([ty, id]), &operands))
                }
                Code::AccessChain
                | Code::FAdd
                | Code::FSub
                | Code::FMul
                | Code::FDiv
                | Code::IAdd
                | Code::ISub
                | Code::IMul
                | Code::VectorTimesScalar
                    if let &[ty, id, a, b] = instruction.operand_words() =>
                {
                    self.simple(instruction, Some([ty, id]), [a, b])
                }
                _ => self.operation(instruction),
            }
            .map_err(|error| error.at(offset))?;
            if offset == block.terminator {
                break;
            }
        }
        Ok(())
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

    /// As [`operation`](Self::operation), for the most common ones, whose operands are a few ids.
    #[inline(always)]
    fn simple<const N: usize>(
        &mut self,
        instruction: RawInstruction<'_>,
        type_and_id: Option<[u32; 2]>,
        ids: [u32; N],
    ) -> Result<(), Error> {
        let mut operands = [Operand::Literal(0); N];
        for (operand, id) in operands.iter_mut().zip(ids) {
            *operand = self.used(id)?;
        }
        self.checked(instruction, type_and_id, &operands)
    }

    #[inline(always)]
    fn used(&mut self, id: u32) -> Result<Operand, Error> {
        self.lifter.operand(id).inspect(|&operand| self.note_use(operand))
    }

    /// Checks a core operation, and emits it.
    #[inline(always)]
    fn checked(
        &mut self,
        instruction: RawInstruction<'_>,
        type_and_id: Option<[u32; 2]>,
        operands: &[Operand],
    ) -> Result<(), Error> {
        let op = Op::Core(instruction.code());
        let ty = if let Some([ty, _]) = type_and_id { self.lifter.ty(ty)? } else { Type::VOID };
        self.view().check_operation(op, ty, operands)?;
        let local = self.emit(op, ty, operands, instruction.offset() as u32);
        if let Some([_, id]) = type_and_id { self.define(id, local) } else { Ok(()) }
    }

    #[inline]
    fn operation(&mut self, instruction: RawInstruction<'_>) -> Result<(), Error> {
        let code = instruction.code();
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
        let ty = if let Some(ty) = instruction.result_type() { self.lifter.ty(ty)? } else { Type::VOID };
        // Some producers give a function that returns nothing a variable for its result.
        if code == Code::Variable && self.lifter.module.pointee(ty) == Some(Type::VOID) {
            return Ok(());
        }
        let operands = std::mem::take(&mut self.lifter.operands);
        operands.iter().for_each(|&operand| self.note_use(operand));
        self.view().check_operation(op, ty, &operands)?;
        if matches!(code, Code::Return | Code::ReturnValue) {
            self.view().check_return(self.result, &operands)?;
        }
        let local = self.emit(op, ty, &operands, instruction.offset() as u32);
        self.lifter.operands = operands;
        if let Some(id) = instruction.result_id() { self.define(id, local) } else { Ok(()) }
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
