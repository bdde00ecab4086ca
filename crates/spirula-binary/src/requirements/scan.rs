//! The one pass over a module, and what the grammar alone asks of each instruction.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use spirula_grammar::{
    AddressingModel, Capability as C, Code, Entry, MemoryModel, MemorySemantics, OperandKind as K, Scope, Version,
};

use super::choose::Needs;
use crate::{Binary, Definitions, Error, IdMap, LiteralString, OperandContext, RawInstruction, RawOperand};

bitflags::bitflags! {
    /// What is known of an id. A type has the flags of all that it holds, but not of what it points to.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(super) struct Facts: u32 {
        /// A value has these three from its type.
        const INT8 = 1 << 0;
        const INT16 = 1 << 1;
        const FLOAT16 = 1 << 2;
        const SMALL = 0b111;

        /// Built-ins whose capability depends on their use or stage.
        const POINT_SIZE = 1 << 3;
        const CLIP_DISTANCE = 1 << 4;
        const CULL_DISTANCE = 1 << 5;
        const LAYER = 1 << 6;
        const VIEWPORT_INDEX = 1 << 7;
        const BUILT_INS = 0b1_1111 << 3;

        const BLOCK = 1 << 8;
        const BUFFER_BLOCK = 1 << 9;
        const NON_UNIFORM = 1 << 10;
        const NON_WRITABLE = 1 << 11;
        /// In an entry point's interface.
        const LISTED = 1 << 12;
        /// A global that an interface must list from version 1.4 on, and that none does.
        const UNLISTED = 1 << 13;
        /// A bit for each kind of descriptor, on what an index that is not constant picks from an array of them.
        const DESCRIPTORS = 0x7f << 14;
    }
}

/// An instruction that reads as zeros past its end, so that rules need no checks for what is malformed or missing.
#[derive(Clone, Copy, Default)]
pub(super) struct Words<'a>(&'a [u32]);

impl<'a> Words<'a> {
    pub(super) fn code(self) -> Code {
        Code::from_word(self.at(0))
    }

    pub(super) fn at(self, index: usize) -> u32 {
        self.0.get(index).copied().unwrap_or(0)
    }

    pub(super) fn from(self, index: usize) -> &'a [u32] {
        self.0.get(index..).unwrap_or_default()
    }

    pub(super) fn string(self, index: usize) -> Option<(LiteralString<'a>, &'a [u32])> {
        LiteralString::split(self.from(index))
    }
}

pub(super) struct Scan<'a, 'd> {
    pub(super) definitions: &'d Definitions<'a>,
    pub(super) needs: Needs,
    pub(super) facts: IdMap<Facts>,
    pub(super) member_built_ins: BTreeMap<(u32, u32), Facts>,
    /// The facts of all that functions name or make.
    pub(super) used: Facts,
    pub(super) entry_points: Vec<Words<'a>>,
    pub(super) addressing: AddressingModel,
    pub(super) memory_model: MemoryModel,
    pub(super) in_functions: bool,
    /// The facts of all the ids that the present instruction names.
    pub(super) operand_facts: Facts,
}

pub(super) fn scan(binary: &Binary<'_>) -> Result<Needs, Error> {
    let definitions = Definitions::new(binary);
    let mut scan = Scan {
        definitions: &definitions,
        needs: Needs::default(),
        facts: IdMap::new(binary),
        member_built_ins: BTreeMap::new(),
        used: Facts::empty(),
        entry_points: Vec::new(),
        addressing: AddressingModel::Logical,
        memory_model: MemoryModel::GLSL450,
        in_functions: false,
        operand_facts: Facts::empty(),
    };
    let mut seen = [0_u64; 1 << 10];
    for instruction in binary.instructions() {
        let code = instruction.code();
        scan.needs.subject = (Some(code), None);
        let (word, bit) = (usize::from(code.0 / 64), 1 << (code.0 % 64));
        if seen[word] & bit == 0 {
            seen[word] |= bit;
            scan.opcode(code);
        }
        scan.instruction(instruction)?;
    }
    if seen[usize::from(Code::ControlBarrier.0 / 64)] >> (Code::ControlBarrier.0 % 64) & 1 != 0 {
        scan.needs.subject = (Some(Code::ControlBarrier), None);
        scan.control_barrier(binary.header().version);
    }
    scan.needs.subject = (Some(Code::EntryPoint), None);
    scan.finish_interfaces();
    Ok(scan.needs)
}

impl<'a> Scan<'a, '_> {
    pub(super) fn definition(&self, id: u32) -> Words<'a> {
        self.definitions.get(id).map_or(Words::default(), |instruction| Words(instruction.words()))
    }

    pub(super) fn type_of(&self, id: u32) -> Words<'a> {
        self.definitions.type_of(id).map_or(Words::default(), |instruction| Words(instruction.words()))
    }

    pub(super) fn facts(&self, id: u32) -> Facts {
        *self.facts.get(id)
    }

    pub(super) fn learn(&mut self, id: u32, facts: Facts) {
        if !facts.is_empty() {
            *self.facts.get_mut(id) |= facts;
        }
    }

    /// The value of a constant, or a specialization constant's default.
    pub(super) fn constant(&self, id: u32) -> Option<u32> {
        let constant = self.definition(id);
        matches!(constant.code(), Code::Constant | Code::SpecConstant | Code::ConstantNull).then(|| constant.at(3))
    }

    pub(super) fn is_constant(&self, id: u32) -> bool {
        self.definition(id).code().is_constant()
    }

    pub(super) fn is_kernel(&self) -> bool {
        self.memory_model == MemoryModel::OpenCL
    }

    fn opcode(&mut self, code: Code) {
        let Some(entry) = code.entry().map(Entry::availability) else { return };
        match code {
            // The operands' type decides these.
            Code::AtomicFAddEXT | Code::AtomicFMinEXT | Code::AtomicFMaxEXT => {}
            _ => self.needs.entry(entry),
        }
        if entry.capabilities == [C::Groups] && !self.is_kernel() {
            self.needs.feature(None, &["SPV_AMD_shader_ballot"]);
        }
        // The grammar lists these two as alternatives where both are needed.
        if let [reorder, C::RayTracingMotionBlurNV] = entry.capabilities {
            self.needs.any_of(core::slice::from_ref(reorder));
            self.needs.any_of(&[C::RayTracingMotionBlurNV]);
        }
    }

    fn instruction(&mut self, instruction: RawInstruction<'a>) -> Result<(), Error> {
        let words = Words(instruction.words());
        self.operand_facts = Facts::empty();
        instruction.for_each_operand(self.definitions, |operand| match operand.kind {
            K::IdRef => self.operand_facts |= self.facts(operand.words[0]),
            K::IdResult | K::IdResultType | K::LiteralInteger => {}
            _ => self.operand(words, operand),
        })?;
        let code = instruction.code();
        self.in_functions |= code == Code::Function;
        if code.has_result_type() || self.in_functions {
            self.small_values(words);
            self.operation(words);
        } else {
            self.declaration(words);
        }
        Ok(())
    }

    fn operand(&mut self, instruction: Words<'a>, operand: RawOperand<'a>) {
        let value = operand.words[0];
        match operand.kind {
            K::Capability | K::LiteralString | K::LiteralContextDependentNumber => {}
            K::BuiltIn if super::interface::needs_nothing_unless_used(value) => {}
            K::GroupOperation => self.group_operation(instruction.code(), value),
            K::IdScope => self.scope(instruction, operand),
            K::IdMemorySemantics => {
                // Front ends set the atomic counter bit in every full barrier, and clients ignore it.
                let bits = self.constant(value).unwrap_or(0) & !MemorySemantics::AtomicCounterMemory.0;
                self.enumerant(K::MemorySemantics, bits);
            }
            K::LiteralExtInstInteger => {
                let set = self.definitions.ext_set(instruction.at(3));
                if let Some(entry) = set.and_then(|set| set.table().by_value(value)) {
                    self.needs.entry(entry.availability());
                }
            }
            K::LiteralSpecConstantOpInteger => self.opcode(Code::from_word(value)),
            K::ImageOperands => {
                self.enumerant(K::ImageOperands, value);
                self.image_operands(instruction.code(), value);
            }
            kind => self.enumerant(kind, value),
        }
    }

    pub(super) fn enumerant(&mut self, kind: K, value: u32) {
        for entry in kind.parts(value).flatten() {
            self.needs.subject.1 = Some(entry.name());
            self.needs.entry(entry.availability());
        }
        self.needs.subject.1 = None;
    }

    fn scope(&mut self, instruction: Words<'a>, operand: RawOperand<'a>) {
        let id = operand.words[0];
        let scope = self.constant(id);
        if let Some(scope) = scope {
            self.enumerant(K::Scope, scope);
        }
        let is_fixed = self.definition(id).code() == Code::Constant;
        let may_be_device = scope == Some(Scope::Device.0)
            || (!is_fixed && self.needs.declared.contains(&C::VulkanMemoryModelDeviceScope));
        // A clock's scope is not a memory scope.
        if may_be_device && self.memory_model == MemoryModel::Vulkan && instruction.code() != Code::ReadClockKHR {
            self.needs.any_of(&[C::VulkanMemoryModelDeviceScope]);
        }
    }

    /// An instruction before the functions that makes no value.
    fn declaration(&mut self, words: Words<'a>) {
        match words.code() {
            Code::Capability => _ = self.needs.declared.insert(C(words.at(1))),
            Code::Extension => {
                let name = words.string(1).and_then(|(name, _)| String::from_utf8(name.bytes().into()).ok());
                self.needs.declared_extensions.extend(name);
            }
            Code::ExtInstImport => {
                let name = words.string(2).map(|(name, _)| name.to_str_lossy()).unwrap_or_default();
                if name.starts_with("NonSemantic.") {
                    self.needs.feature(Some(Version::new(1, 6)), &["SPV_KHR_non_semantic_info"]);
                }
                // Some sets are named after the extension that brings them.
                let extensions = spirula_grammar::extensions();
                if let Ok(row) = extensions.binary_search(&&*name) {
                    self.needs.feature(None, &extensions[row..=row]);
                }
            }
            Code::MemoryModel => {
                (self.addressing, self.memory_model) = (AddressingModel(words.at(1)), MemoryModel(words.at(2)));
            }
            Code::EntryPoint | Code::GraphEntryPointARM | Code::ConditionalEntryPointINTEL => self.entry_point(words),
            Code::Decorate | Code::MemberDecorate | Code::GroupDecorate | Code::GroupMemberDecorate => {
                self.annotation(words);
            }
            _ => self.type_declaration(words),
        }
    }
}
