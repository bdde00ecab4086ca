//! Builds a [`Module`] in one pass. It reads no operand by the grammar, so it takes any words.

use std::cell::Cell;

use spirula_binary::{Binary, IdMap, LiteralString, RawInstruction};
use spirula_grammar::limits::validate as limits;
use spirula_grammar::{AddressingModel, Capability, Code, ExecutionModel, ExtSet, MemoryModel};

use super::types::Summary;
use super::{
    Block, Definition, EntryPoint, Function, Import, Module, Opcodes, Sort, decorations, is_terminator, set_bit,
};
use crate::Options;
use crate::fault::{Check, Mention, Place};

/// What is open at the current instruction.
#[derive(Default)]
struct Scan {
    in_function: bool,
    /// The index of the open block, plus one.
    block: u32,
    /// The offsets of the instructions that apply decoration groups.
    groups: Vec<u32>,
}

impl<'a> Module<'a> {
    pub(crate) fn new(binary: &'a Binary<'a>, options: &'a Options) -> Check<Self> {
        let words = binary.words();
        ensure!(i32::try_from(words.len()).is_ok(), Place::MODULE, "limit.size", "a module must have under 2^31 words");
        let mut types = Vec::with_capacity(64);
        types.push(Summary::NULL);
        let mut module = Self {
            binary,
            options,
            version: binary.header().version,
            addressing_model: AddressingModel::Logical,
            memory_model: MemoryModel::Simple,
            entry_points: Vec::new(),
            functions: Vec::new(),
            blocks: Vec::with_capacity(words.len() / 32),
            uses: Default::default(),
            words,
            definitions: IdMap::new(binary),
            types,
            decorations: decorations::Table::new(words.len()),
            modes: Vec::new(),
            globals: Vec::with_capacity(32),
            calls: Vec::new(),
            capabilities: [0; _],
            extensions: Vec::new(),
            imports: Vec::new(),
            opcodes: Opcodes::new(),
            derived: Default::default(),
            work_left: Cell::new(limits::steps(words.len())),
        };
        let mut scan = Scan::default();
        for instruction in binary.instructions() {
            module.record(instruction, &mut scan);
            if let Some(id) = instruction.result_id() {
                module.define(id, instruction, &scan)?;
            }
        }
        module.decorations.finish(words, &scan.groups)?;
        module.index_decorations();
        module.modes.sort_unstable_by_key(|&(function, offset)| (function, words[offset as usize + 2], offset));
        module.extensions.sort_unstable();
        module.imports.sort_unstable_by_key(|import| import.id);
        module.spread_models();
        Ok(module)
    }

    #[inline]
    fn define(&mut self, id: u32, instruction: RawInstruction<'_>, scan: &Scan) -> Check {
        let (code, offset) = (instruction.code(), instruction.offset() as u32);
        let bound = self.words[3];
        ensure!(id != 0, instruction, "id.zero", "0 is not an id");
        ensure!(id < bound, instruction, "id.bound", "id {id} is not below the header's bound of {bound}");
        let mut definition = Definition { offset, block: scan.block, ..Definition::default() };
        match instruction.result_type() {
            Some(ty) => {
                let set = instruction
                    .words()
                    .get(3)
                    .filter(|_| matches!(code, Code::ExtInst | Code::ExtInstWithForwardRefsKHR));
                let is_non_semantic = set.is_some_and(|&set| self.definition(set).sort == Sort::NonSemanticSet);
                definition.sort = if is_non_semantic { Sort::NonSemanticValue } else { Sort::Value };
                definition.row = self.definition(ty).own_row();
            }
            None if self.imports.last().is_some_and(|import| import.id == id && import.is_non_semantic) => {
                definition.sort = Sort::NonSemanticSet;
            }
            None if code != Code::Label && ((Code::TypeVoid..=Code::TypePipe).contains(&code) || code.is_type()) => {
                (definition.sort, definition.row) = (Sort::Type, self.types.len() as u32);
                let (summary, most) = (Summary::new(self.at(offset), definition.row), limits::MAX_TYPE_DEPTH);
                ensure!(summary.depth <= most, instruction, "limit.type-depth", "types may nest only {most} deep");
                self.types.push(summary);
            }
            None => {}
        }
        let earlier = std::mem::replace(self.definitions.get_mut(id), definition).offset;
        ensure!(earlier == 0, instruction, "id.redefined", "{} is already defined", Mention(id, Place(earlier)));
        Ok(())
    }

    #[inline]
    fn record(&mut self, instruction: RawInstruction<'a>, scan: &mut Scan) {
        let (code, offset) = (instruction.code(), instruction.offset() as u32);
        self.opcodes.record(code, offset);
        match (code, instruction.operand_words()) {
            (Code::Label, _) if scan.in_function => {
                let function = self.functions.len() - 1;
                self.blocks.push(Block { label: offset, merge: 0, terminator: offset, function: function as u32 });
                self.functions[function].blocks.end = self.blocks.len();
                scan.block = self.blocks.len() as u32;
            }
            (Code::SelectionMerge | Code::LoopMerge, _) if scan.block != 0 => {
                self.blocks[scan.block as usize - 1].merge = offset;
            }
            (Code::FunctionCall, _) if scan.in_function => {
                self.calls.push(offset);
                self.functions.last_mut().into_iter().for_each(|function| function.calls.end += 1);
            }
            (Code::Function, &[_, id, ..]) => {
                let (blocks, calls) = (self.blocks.len()..self.blocks.len(), self.calls.len()..self.calls.len());
                self.functions.push(Function { id, start: offset, end: offset, blocks, models: models![], calls });
                (scan.in_function, scan.block) = (true, 0);
            }
            (Code::FunctionEnd, _) if scan.in_function => {
                let end = offset + instruction.words().len() as u32;
                self.functions.last_mut().into_iter().for_each(|function| function.end = end);
                (scan.in_function, scan.block) = (false, 0);
            }
            _ if scan.block != 0 && is_terminator(code) => {
                self.blocks[scan.block as usize - 1].terminator = offset;
                scan.block = 0;
            }
            (_, operands) if !scan.in_function => self.record_declaration(code, operands, offset, scan),
            _ => {}
        }
    }

    fn record_declaration(&mut self, code: Code, operands: &'a [u32], offset: u32, scan: &mut Scan) {
        let string = |words| LiteralString::split(words).map(|(string, _)| string.to_str_lossy());
        match (code, operands) {
            (Code::Capability, &[capability]) | (Code::ConditionalCapabilityINTEL, &[_, capability]) => {
                self.declare(Capability(capability));
            }
            (Code::Extension, name) | (Code::ConditionalExtensionINTEL, [_, name @ ..]) => {
                self.extensions.extend(string(name));
            }
            (Code::ExtInstImport, [id, name @ ..]) => {
                let name = string(name).unwrap_or_default();
                let is_non_semantic = name.starts_with("NonSemantic.");
                self.imports.push(Import { id: *id, set: ExtSet::from_name(&name), is_non_semantic });
            }
            (Code::MemoryModel, &[addressing, memory]) => {
                (self.addressing_model, self.memory_model) = (AddressingModel(addressing), MemoryModel(memory));
            }
            (Code::EntryPoint, &[model, function, ..])
            | (Code::ConditionalEntryPointINTEL, &[_, model, function, ..]) => {
                self.entry_points.push(EntryPoint { model: ExecutionModel(model), function, offset });
            }
            (Code::ExecutionMode | Code::ExecutionModeId, &[function, _, ..]) => self.modes.push((function, offset)),
            // No rule is about strings, and `spirv-val` ignores any other decoration in the instructions for them.
            (Code::Decorate | Code::DecorateId | Code::MemberDecorate | Code::MemberDecorateIdEXT, _) => {
                self.decorations.add(code, operands, offset)
            }
            (Code::GroupDecorate | Code::GroupMemberDecorate, _) => scan.groups.push(offset),
            (Code::Variable | Code::UntypedVariableKHR, _) => self.globals.push(offset),
            _ => {}
        }
    }

    fn declare(&mut self, capability: Capability) {
        if let Some(entry) = capability.entry()
            && set_bit(&mut self.capabilities, capability.0)
        {
            entry.availability().capabilities.iter().for_each(|&implied| self.declare(implied));
        }
    }
}
