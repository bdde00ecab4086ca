//! A borrowed module by section and by id.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use spirula_grammar::{Code, Decoration, ExtSet};

use crate::{Binary, Definitions, Instructions, LiteralString, OperandContext, RawInstruction, Section};

/// An id, and a member of it or none.
type Target = (u32, Option<u32>);

/// An index into a [`Binary`], by section and by id. It takes any module: what is malformed is not found.
///
/// ```
/// use spirula_binary::{Binary, Module, Section};
/// use spirula_grammar::{Code, Decoration};
///
/// // OpName %1 "a"; OpDecorate %1 Block; %1 = OpTypeStruct
/// let words = [0x0723_0203, 0x0001_0000, 0, 2, 0, 0x3_0005, 1, 0x61, 0x3_0047, 1, 2, 0x2_001e, 1];
/// let binary = Binary::from_words(&words)?;
/// let module = Module::new(&binary);
/// assert_eq!(module.name(1).unwrap().to_str_lossy(), "a");
/// assert!(module.decoration(1, Decoration::Block).is_some());
/// assert_eq!(module.section(Section::Globals).next(), module.definition(1));
/// # Ok::<(), spirula_binary::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Module<'a> {
    binary: &'a Binary<'a>,
    definitions: Definitions<'a>,
    /// Where each section starts, and where the last one ends.
    starts: [usize; Section::COUNT + 1],
    /// These three are sorted by target, and otherwise in the module's order.
    names: Vec<(Target, LiteralString<'a>)>,
    annotations: Vec<(Target, Annotation<'a>)>,
    groups: Vec<(Target, u32)>,
    /// The annotations' rows, sorted by target and decoration.
    by_decoration: Vec<usize>,
}

/// One decoration on an id or a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Annotation<'a> {
    /// Which one.
    pub decoration: Decoration,
    /// The words after it.
    pub parameters: &'a [u32],
    /// The instruction that says so, whose target may be a group.
    pub instruction: RawInstruction<'a>,
}

/// The instructions from an `OpFunction` to its `OpFunctionEnd`.
#[derive(Clone, Debug)]
pub struct Function<'a> {
    id: u32,
    instructions: Instructions<'a>,
}

impl<'a> Module<'a> {
    /// Indexes a module in one pass.
    pub fn new(binary: &'a Binary<'a>) -> Self {
        let mut module = Self {
            binary,
            definitions: Definitions::empty(binary),
            starts: [binary.words().len(); _],
            names: Vec::new(),
            annotations: Vec::new(),
            groups: Vec::new(),
            by_decoration: Vec::new(),
        };
        let (mut section, mut started) = (Section::Capabilities, 0);
        for instruction in binary.instructions() {
            module.definitions.record(instruction);
            if section != Section::Functions {
                section = section.then(instruction.code());
                module.starts[started..=section as usize].fill(instruction.offset());
                started = section as usize + 1;
                module.record(instruction);
            }
        }
        module.names.sort_by_key(|row| row.0);
        module.annotations.sort_by_key(|row| row.0);
        module.groups.sort_unstable();
        module.groups.dedup();
        module.by_decoration.extend(0..module.annotations.len());
        module.by_decoration.sort_by_key(|&row| (module.annotations[row].0, module.annotations[row].1.decoration));
        module
    }

    fn record(&mut self, instruction: RawInstruction<'a>) {
        let mut annotate = |target, decoration, parameters| {
            self.annotations.push((target, Annotation { decoration: Decoration(decoration), parameters, instruction }));
        };
        let mut name = |target, words| self.names.extend(LiteralString::split(words).map(|(name, _)| (target, name)));
        match (instruction.code(), instruction.operand_words()) {
            (Code::Name, [id, rest @ ..]) => name((*id, None), rest),
            (Code::MemberName, [id, member, rest @ ..]) => name((*id, Some(*member)), rest),
            (Code::Decorate | Code::DecorateId | Code::DecorateString, [id, decoration, rest @ ..]) => {
                annotate((*id, None), *decoration, rest);
            }
            (
                Code::MemberDecorate | Code::MemberDecorateIdEXT | Code::MemberDecorateString,
                [id, member, decoration, rest @ ..],
            ) => annotate((*id, Some(*member)), *decoration, rest),
            (Code::GroupDecorate, [group, ids @ ..]) => self.groups.extend(ids.iter().map(|&id| ((id, None), *group))),
            (Code::GroupMemberDecorate, [group, pairs @ ..]) => {
                self.groups.extend(pairs.as_chunks().0.iter().map(|&[id, member]| ((id, Some(member)), *group)));
            }
            _ => {}
        }
    }

    /// The words that it indexes.
    pub fn binary(&self) -> &'a Binary<'a> {
        self.binary
    }

    /// The instructions of one section. One that comes too late counts as part of the section that it stands in.
    pub fn section(&self, section: Section) -> Instructions<'a> {
        let (start, end) = (self.starts[section as usize], self.starts[section as usize + 1]);
        Instructions::new(&self.binary.words()[start..end], start)
    }

    /// The instruction that defines `id`, in constant time.
    #[inline]
    pub fn definition(&self, id: u32) -> Option<RawInstruction<'a>> {
        self.definitions.get(id)
    }

    /// The instruction that defines the type of the value `id`.
    #[inline]
    pub fn type_of(&self, id: u32) -> Option<RawInstruction<'a>> {
        self.definitions.type_of(id)
    }

    /// The first name that `OpName` gives to `id`.
    pub fn name(&self, id: u32) -> Option<LiteralString<'a>> {
        rows(&self.names, (id, None)).next()
    }

    /// The first name that `OpMemberName` gives to a member of the struct type `id`.
    pub fn member_name(&self, id: u32, member: u32) -> Option<LiteralString<'a>> {
        rows(&self.names, (id, Some(member))).next()
    }

    /// The types of the members of the struct type `id`.
    pub fn members(&self, id: u32) -> Option<&'a [u32]> {
        self.definition(id).filter(|ty| ty.code() == Code::TypeStruct).map(|ty| &ty.words()[2..])
    }

    /// The decorations of `id`: its own, then those of its groups.
    pub fn decorations(&self, id: u32) -> impl Iterator<Item = Annotation<'a>> {
        self.with_groups((id, None)).flat_map(|target| rows(&self.annotations, target))
    }

    /// The decorations of a member of the struct type `id`: its own, then those of its groups.
    pub fn member_decorations(&self, id: u32, member: u32) -> impl Iterator<Item = Annotation<'a>> {
        self.with_groups((id, Some(member))).flat_map(|target| rows(&self.annotations, target))
    }

    /// The parameters of this decoration, if `id` has it.
    pub fn decoration(&self, id: u32, decoration: Decoration) -> Option<&'a [u32]> {
        self.find((id, None), decoration)
    }

    /// The parameters of this decoration, if that member of the struct type `id` has it.
    pub fn member_decoration(&self, id: u32, member: u32, decoration: Decoration) -> Option<&'a [u32]> {
        self.find((id, Some(member)), decoration)
    }

    fn find(&self, target: Target, decoration: Decoration) -> Option<&'a [u32]> {
        let key = |row: usize| (self.annotations[row].0, self.annotations[row].1.decoration);
        self.with_groups(target).find_map(|target| {
            let first = self.by_decoration.partition_point(|&row| key(row) < (target, decoration));
            let row = self.by_decoration.get(first).filter(|&&row| key(row) == (target, decoration))?;
            Some(self.annotations[*row].1.parameters)
        })
    }

    fn with_groups(&self, target: Target) -> impl Iterator<Item = Target> {
        [target].into_iter().chain(rows(&self.groups, target).map(|group| (group, None)))
    }

    /// Every function, in order.
    pub fn functions(&self) -> impl Iterator<Item = Function<'a>> {
        self.section(Section::Functions).filter_map(|instruction| self.function_at(instruction))
    }

    /// The function `id`.
    pub fn function(&self, id: u32) -> Option<Function<'a>> {
        self.function_at(self.definition(id)?)
    }

    fn function_at(&self, first: RawInstruction<'a>) -> Option<Function<'a>> {
        let id = (first.code() == Code::Function).then(|| first.result_id())??;
        let rest = self.binary.instructions_from(first.offset()).skip(1);
        let mut end = first.offset() + first.words().len();
        for instruction in rest.take_while(|instruction| instruction.code() != Code::Function) {
            end += instruction.words().len();
            if instruction.code() == Code::FunctionEnd {
                break;
            }
        }
        Some(Function {
            id,
            instructions: Instructions::new(&self.binary.words()[first.offset()..end], first.offset()),
        })
    }
}

fn rows<T: Copy>(table: &[(Target, T)], target: Target) -> impl Iterator<Item = T> {
    let rest = &table[table.partition_point(|row| row.0 < target)..];
    rest.iter().take_while(move |row| row.0 == target).map(|row| row.1)
}

impl OperandContext for Module<'_> {
    fn selector_words(&self, selector: u32) -> usize {
        self.definitions.selector_words(selector)
    }

    #[inline]
    fn ext_set(&self, import: u32) -> Option<ExtSet> {
        self.definitions.ext_set(import)
    }
}

impl<'a> Function<'a> {
    /// Its result id.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// All its instructions, the `OpFunction` first.
    pub fn instructions(&self) -> Instructions<'a> {
        self.instructions.clone()
    }

    /// Its `OpFunctionParameter`s.
    pub fn parameters(&self) -> impl Iterator<Item = RawInstruction<'a>> + use<'a> {
        let header = self.instructions().take_while(|instruction| instruction.code() != Code::Label);
        header.filter(|instruction| instruction.code() == Code::FunctionParameter)
    }

    /// The instructions of each block, the `OpLabel` first. A function that is only declared has none.
    pub fn blocks(&self) -> impl Iterator<Item = Instructions<'a>> + use<'a> {
        let mut rest = self.instructions();
        rest.split_before(|code| code == Code::Label);
        core::iter::from_fn(move || {
            rest.clone().next().filter(|first| first.code() == Code::Label)?;
            Some(rest.split_before(|code| matches!(code, Code::Label | Code::FunctionEnd)))
        })
    }

    /// The functions that it calls itself.
    pub fn callees(&self) -> BTreeSet<u32> {
        let calls = self.instructions().filter(|instruction| instruction.code() == Code::FunctionCall);
        calls.filter_map(|call| call.words().get(3).copied()).collect()
    }
}
