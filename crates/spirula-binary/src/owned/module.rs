use alloc::vec::Vec;

use spirula_grammar::{Code, OperandKind, Version};

use super::Instruction;
use crate::{Binary, Error, Header, Id, Instructions, LazyContext, Section, Writer};

/// A module by section, which is written in the order of these fields.
///
/// An instruction that is unknown or comes too late is kept in the section that it stands in, so nothing moves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Module {
    /// The version, producer and bound. [`new_id`](Self::new_id) keeps the bound above the ids.
    pub header: Header,
    /// [`Section::Capabilities`].
    pub capabilities: Vec<Instruction>,
    /// [`Section::Extensions`].
    pub extensions: Vec<Instruction>,
    /// [`Section::Imports`].
    pub imports: Vec<Instruction>,
    /// [`Section::MemoryModel`].
    pub memory_model: Vec<Instruction>,
    /// [`Section::EntryPoints`].
    pub entry_points: Vec<Instruction>,
    /// [`Section::ExecutionModes`].
    pub execution_modes: Vec<Instruction>,
    /// [`Section::Sources`].
    pub sources: Vec<Instruction>,
    /// [`Section::Names`].
    pub names: Vec<Instruction>,
    /// [`Section::Processes`].
    pub processes: Vec<Instruction>,
    /// [`Section::Annotations`].
    pub annotations: Vec<Instruction>,
    /// [`Section::Globals`].
    pub globals: Vec<Instruction>,
    /// [`Section::Functions`].
    pub functions: Vec<Function>,
    /// The version word's other two bytes, which are zero in a valid module.
    reserved: u32,
}

/// A function, and what stands between it and the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// Its `OpFunction`.
    pub definition: Instruction,
    /// What comes before the first block: `OpFunctionParameter`s, and lines.
    pub parameters: Vec<Instruction>,
    /// None, if it is only declared.
    pub blocks: Vec<Block>,
    /// Its `OpFunctionEnd`, and any lines, non-semantic instructions or graphs after that.
    pub end: Vec<Instruction>,
}

/// A block of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// The result of its `OpLabel`.
    pub label: Id,
    /// What follows the label, the terminator included.
    pub instructions: Vec<Instruction>,
}

/// The sections before the functions, by `&` or `&mut`.
macro_rules! sections {
    ($module:ident, $($borrow:tt)*) => {
        [
            $($borrow)* $module.capabilities, $($borrow)* $module.extensions, $($borrow)* $module.imports,
            $($borrow)* $module.memory_model, $($borrow)* $module.entry_points, $($borrow)* $module.execution_modes,
            $($borrow)* $module.sources, $($borrow)* $module.names, $($borrow)* $module.processes,
            $($borrow)* $module.annotations, $($borrow)* $module.globals,
        ]
    };
}

impl Module {
    /// A module with no instructions.
    pub fn new(version: Version) -> Self {
        Self {
            header: Header { version, generator: 0, bound: 1, schema: 0 },
            capabilities: Vec::new(),
            extensions: Vec::new(),
            imports: Vec::new(),
            memory_model: Vec::new(),
            entry_points: Vec::new(),
            execution_modes: Vec::new(),
            sources: Vec::new(),
            names: Vec::new(),
            processes: Vec::new(),
            annotations: Vec::new(),
            globals: Vec::new(),
            functions: Vec::new(),
            reserved: 0,
        }
    }

    /// Reads every instruction. It fails only where a known one lacks an operand.
    pub fn parse(binary: &Binary<'_>) -> Result<Self, Error> {
        let header = binary.header();
        let mut module =
            Self { header, reserved: binary.words()[1] ^ header.version.to_word(), ..Self::new(header.version) };
        let mut parser = Parser { rest: binary.instructions(), context: LazyContext::new(binary) };
        let mut section = Section::Capabilities;
        while let Some(first) = parser.rest.clone().next() {
            section = section.then(first.code());
            match module.section_mut(section) {
                Some(list) => *list = parser.until(|code| section.then(code) != section)?,
                None => module.functions.extend(parser.function()?),
            }
        }
        Ok(module)
    }

    /// The words of the module, with its header as it stands. It fails where [`Instruction::write`] does.
    pub fn to_words(&self) -> Result<Vec<u32>, Error> {
        let mut writer = Writer::new(self.header);
        writer.words[1] |= self.reserved;
        sections!(self, &).into_iter().flatten().try_for_each(|instruction| writer.push(instruction))?;
        for function in &self.functions {
            writer.push(&function.definition)?;
            function.parameters.iter().try_for_each(|instruction| writer.push(instruction))?;
            for block in &function.blocks {
                writer.instruction(Code::Label, [block.label.0])?;
                block.instructions.iter().try_for_each(|instruction| writer.push(instruction))?;
            }
            function.end.iter().try_for_each(|instruction| writer.push(instruction))?;
        }
        Ok(writer.finish())
    }

    /// The id at the bound, which then rises; `None` if it cannot.
    pub fn new_id(&mut self) -> Option<Id> {
        let id = self.header.bound.max(1);
        self.header.bound = id.checked_add(1)?;
        Some(Id(id))
    }

    /// Every instruction in order, but for the blocks' labels.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        let functions = self.functions.iter().flat_map(|function| {
            let body = function.blocks.iter().flat_map(|block| &block.instructions);
            [&function.definition].into_iter().chain(&function.parameters).chain(body).chain(&function.end)
        });
        sections!(self, &).into_iter().flatten().chain(functions)
    }

    /// Every instruction in order to change, but for the blocks' labels.
    pub fn instructions_mut(&mut self) -> impl Iterator<Item = &mut Instruction> {
        let functions = self.functions.iter_mut().flat_map(|function| {
            let body = function.blocks.iter_mut().flat_map(|block| &mut block.instructions);
            [&mut function.definition].into_iter().chain(&mut function.parameters).chain(body).chain(&mut function.end)
        });
        sections!(self, &mut).into_iter().flatten().chain(functions)
    }

    /// Replaces every id, labels included, as [`Binary::map_ids`] does. On an error nothing changes.
    pub fn map_ids(&mut self, mut map: impl FnMut(OperandKind, Id) -> Id) -> Result<(), Error> {
        let mapped = Binary::from_words(&self.to_words()?)?.map_ids(|kind, id| map(kind, Id(id)).0)?;
        *self = Self::parse(&Binary::from_words(&mapped)?)?;
        Ok(())
    }

    pub(super) fn section_mut(&mut self, section: Section) -> Option<&mut Vec<Instruction>> {
        sections!(self, &mut).into_iter().nth(section as usize)
    }
}

struct Parser<'a> {
    rest: Instructions<'a>,
    context: LazyContext<'a>,
}

impl Parser<'_> {
    /// The instructions before the first whose opcode `stops`. Counting them first spares moving large elements.
    fn until(&mut self, stops: impl Fn(Code) -> bool) -> Result<Vec<Instruction>, Error> {
        let count = self.rest.clone().take_while(|raw| !stops(raw.code())).count();
        let start = self.rest.clone();
        match Instruction::parse_plain(&mut self.rest, count, &self.context) {
            Some(list) => Ok(list),
            None => start.take(count).map(|raw| Instruction::parse(raw, &self.context)).collect(),
        }
    }

    fn function(&mut self) -> Result<Option<Function>, Error> {
        let ends_block = |code| matches!(code, Code::Label | Code::FunctionEnd | Code::Function);
        let Some(definition) = self.rest.next() else { return Ok(None) };
        let definition = Instruction::parse(definition, &self.context)?;
        let parameters = self.until(ends_block)?;
        let mut blocks = Vec::new();
        while let Some(label) = self.rest.clone().next()
            && let (Code::Label, &[id]) = (label.code(), label.operand_words())
        {
            self.rest.next();
            blocks.push(Block { label: Id(id), instructions: self.until(ends_block)? });
        }
        Ok(Some(Function { definition, parameters, blocks, end: self.until(|code| code == Code::Function)? }))
    }
}
