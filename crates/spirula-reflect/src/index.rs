//! The declarations of a module, by id.
//!
//! Unlike [`spirula_binary::Module`] this stops at the first function and sorts nothing, since reflection visits each
//! id's decorations once and all together.

use std::cell::{Cell, OnceCell};

use rustc_hash::FxHashMap;
use spirula_binary::{Binary, IdMap, LiteralString, RawInstruction};
use spirula_grammar::limits::reflect as limits;
use spirula_grammar::{BuiltIn, Capability, Code, Decoration, StorageClass};

use crate::error::{Error, Result};
use crate::lists::{List, Lists};

pub(crate) const NO_MEMBER: u32 = u32::MAX;
/// Names, modes and groups are kept as decorations, under numbers that SPIR-V leaves free.
pub(crate) const NAME: Decoration = Decoration(u32::MAX);
pub(crate) const MODE: Decoration = Decoration(u32::MAX - 1);
pub(crate) const MODE_ID: Decoration = Decoration(u32::MAX - 2);
const GROUP: Decoration = Decoration(u32::MAX - 3);

/// Something said of an id, or of a member of it.
#[derive(Clone, Copy)]
pub(crate) struct Note<'a> {
    pub(crate) member: u32,
    pub(crate) kind: Decoration,
    pub(crate) words: &'a [u32],
}

impl Note<'_> {
    pub(crate) fn number(self) -> Option<u32> {
        self.words.first().copied()
    }
}

#[derive(Clone, Copy, Default)]
struct Slot {
    /// Zero, which is in the header, stands for no definition.
    offset: u32,
    notes: List,
    carries: bool,
}

/// A variable outside the functions.
#[derive(Clone, Copy)]
pub(crate) struct Global {
    pub(crate) id: u32,
    pub(crate) class: StorageClass,
    /// What it holds. An untyped variable that does not say has its pointer type here.
    pub(crate) ty: u32,
    pub(crate) initialized: bool,
}

pub(crate) struct Index<'a> {
    pub(crate) binary: &'a Binary<'a>,
    slots: IdMap<Slot>,
    notes: Lists<Note<'a>>,
    pub(crate) globals: Vec<Global>,
    pub(crate) entry_points: Vec<RawInstruction<'a>>,
    pub(crate) spec_constants: Vec<RawInstruction<'a>>,
    pub(crate) capabilities: Vec<Capability>,
    pub(crate) extensions: Vec<&'a [u32]>,
    /// The constant that is decorated `WorkgroupSize`.
    pub(crate) workgroup_size: Option<u32>,
    /// Where the first function starts.
    pub(crate) functions: usize,
    /// The bits that the options give to a `SpecId`.
    pub(crate) given: FxHashMap<u32, u64>,
    pub(crate) folded: OnceCell<FxHashMap<(u32, u32), u64>>,
    steps_left: Cell<usize>,
}

impl<'a> Index<'a> {
    pub(crate) fn new(binary: &'a Binary<'a>) -> Result<Self> {
        let words = binary.words().len();
        if words > limits::MAX_WORDS {
            return Err(Error::invalid(None, "the module is larger than the limit of 256 MiB").with_help("split it"));
        }
        let mut index = Self {
            binary,
            slots: IdMap::new(binary),
            notes: Lists::with_capacity((words / 8).min(256)),
            globals: Vec::with_capacity(16),
            entry_points: Vec::new(),
            spec_constants: Vec::new(),
            capabilities: Vec::new(),
            extensions: Vec::new(),
            workgroup_size: None,
            functions: words,
            given: FxHashMap::default(),
            folded: OnceCell::new(),
            steps_left: Cell::new(limits::steps(words)),
        };
        for instruction in binary.instructions() {
            if instruction.code() == Code::Function {
                index.functions = instruction.offset();
                break;
            }
            index.record(instruction)?;
        }
        Ok(index)
    }

    #[inline]
    fn record(&mut self, instruction: RawInstruction<'a>) -> Result<()> {
        match (instruction.code(), instruction.operand_words()) {
            (Code::Name, [id, words @ ..]) => self.note(*id, NO_MEMBER, NAME, words),
            (Code::MemberName, [id, member, words @ ..]) => self.note(*id, *member, NAME, words),
            (Code::Decorate | Code::DecorateId | Code::DecorateString, [id, kind, words @ ..]) => {
                if Decoration(*kind) == Decoration::BuiltIn && *words == [BuiltIn::WorkgroupSize.0] {
                    self.workgroup_size = Some(*id);
                }
                self.note(*id, NO_MEMBER, Decoration(*kind), words);
            }
            (
                Code::MemberDecorate | Code::MemberDecorateIdEXT | Code::MemberDecorateString,
                [id, member, kind, words @ ..],
            ) => self.note(*id, *member, Decoration(*kind), words),
            (Code::GroupDecorate, all @ [_, ids @ ..]) => {
                ids.iter().for_each(|&id| self.note(id, NO_MEMBER, GROUP, all));
            }
            (Code::GroupMemberDecorate, all @ [_, pairs @ ..]) => {
                pairs.as_chunks().0.iter().for_each(|&[id, member]| self.note(id, member, GROUP, all));
            }
            (Code::ExecutionMode, [id, words @ ..]) => self.note(*id, NO_MEMBER, MODE, words),
            (Code::ExecutionModeId, [id, words @ ..]) => self.note(*id, NO_MEMBER, MODE_ID, words),
            (Code::Capability, [capability]) => self.capabilities.push(Capability(*capability)),
            (Code::Extension, name) => self.extensions.push(name),
            (Code::EntryPoint, _) => self.entry_points.push(instruction),
            _ => return self.define(instruction),
        }
        Ok(())
    }

    #[inline]
    fn note(&mut self, id: u32, member: u32, kind: Decoration, words: &'a [u32]) {
        self.notes.push(&mut self.slots.get_mut(id).notes, Note { member, kind, words });
    }

    #[inline]
    fn define(&mut self, instruction: RawInstruction<'a>) -> Result<()> {
        let Some(id) = instruction.result_id() else { return Ok(()) };
        let mut carries = false;
        match (instruction.code(), instruction.operand_words()) {
            (Code::Variable, &[pointer, _, class, ref initializer @ ..]) => {
                let Some((Code::TypePointer, &[_, _, ty])) = self.parts(pointer) else {
                    return Err(Error::invalid(Some(instruction.offset()), "a variable's type is not a pointer"));
                };
                self.globals.push(Global { id, class: StorageClass(class), ty, initialized: !initializer.is_empty() });
            }
            (Code::UntypedVariableKHR, &[pointer, _, class, ref rest @ ..]) => {
                let ty = rest.first().copied().unwrap_or(pointer);
                self.globals.push(Global { id, class: StorageClass(class), ty, initialized: rest.len() > 1 });
            }
            (Code::SpecConstant | Code::SpecConstantTrue | Code::SpecConstantFalse, _) => {
                self.spec_constants.push(instruction);
            }
            (Code::TypePointer | Code::TypeUntypedPointerKHR, &[_, class, ref pointee @ ..]) => {
                carries = match StorageClass(class) {
                    StorageClass::Function | StorageClass::Private => pointee.iter().any(|&ty| self.carries(ty)),
                    class => class != StorageClass::PhysicalStorageBuffer,
                };
            }
            (Code::TypeArray | Code::TypeRuntimeArray, &[_, element, ..]) => carries = self.carries(element),
            (Code::TypeStruct, [_, members @ ..]) => carries = members.iter().any(|&ty| self.carries(ty)),
            (Code::TypeImage | Code::TypeSampler | Code::TypeSampledImage, _)
            | (Code::TypeAccelerationStructureKHR | Code::TypeTensorARM | Code::TypeBufferEXT, _) => carries = true,
            _ => {}
        }
        let slot = self.slots.get_mut(id);
        if slot.offset != 0 {
            return Err(Error::invalid(Some(instruction.offset()), format_args!("%{id} is defined twice")));
        }
        (slot.offset, slot.carries) = (instruction.offset() as u32, carries);
        Ok(())
    }

    /// Where `id` is defined, if that is outside the functions.
    #[inline]
    pub(crate) fn offset(&self, id: u32) -> Option<usize> {
        Some(self.slots.get(id).offset as usize).filter(|&offset| offset != 0)
    }

    /// The opcode and operands of the instruction that defines `id`.
    #[inline]
    pub(crate) fn parts(&self, id: u32) -> Option<(Code, &'a [u32])> {
        let instruction = self.binary.instruction_at(self.offset(id)?)?;
        Some((instruction.code(), instruction.operand_words()))
    }

    /// Whether a value of this type can lead to a variable of the interface: it holds a handle, or points to one.
    #[inline]
    pub(crate) fn carries(&self, ty: u32) -> bool {
        self.slots.get(ty).carries
    }

    /// Visits what is said of `id` and its members, last first, so that assigning lets the first statement win.
    #[inline]
    pub(crate) fn notes(&self, id: u32, mut visit: impl FnMut(Note<'a>)) -> Result<()> {
        let mut steps = 0;
        for note in self.notes.iter(self.slots.get(id).notes) {
            steps += 1;
            match (note.kind, note.words) {
                (GROUP, &[group, ..]) => {
                    for shared in self.notes.iter(self.slots.get(group).notes) {
                        self.spend(1)?;
                        if shared.kind != NAME {
                            visit(Note { member: note.member, ..shared });
                        }
                    }
                }
                _ => visit(note),
            }
        }
        self.spend(steps)
    }

    /// The parameters of one decoration of `id` itself.
    pub(crate) fn decoration(&self, id: u32, kind: Decoration) -> Result<Option<&'a [u32]>> {
        let mut found = None;
        self.notes(id, |note| {
            if note.kind == kind && note.member == NO_MEMBER {
                found = Some(note.words);
            }
        })?;
        Ok(found)
    }

    /// The string that `words` start with, or else an empty one.
    #[inline]
    pub(crate) fn string(&self, words: &[u32]) -> Result<String> {
        self.spend(words.len())?;
        Ok(LiteralString::split(words).map_or_else(String::new, |(text, _)| text.to_str_lossy().into_owned()))
    }

    pub(crate) fn name(&self, id: u32) -> Result<String> {
        self.string(self.decoration(id, NAME)?.unwrap_or_default())
    }

    #[inline]
    pub(crate) fn spend(&self, steps: usize) -> Result<()> {
        let left = self.steps_left.get().checked_sub(steps).ok_or_else(out_of_steps)?;
        self.steps_left.set(left);
        Ok(())
    }

    /// An error at the definition of `id`.
    #[cold]
    pub(crate) fn fault(&self, id: u32, what: &str) -> Error {
        Error::invalid(self.offset(id), format_args!("%{id} {what}"))
    }
}

#[cold]
fn out_of_steps() -> Error {
    Error::invalid(None, "the module's interface is past the limit for a module of its size")
        .with_help("reflect one entry point at a time, or split the module")
}
