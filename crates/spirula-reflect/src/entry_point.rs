//! One entry point.

use spirula_binary::{LiteralString, RawInstruction};
use spirula_grammar::{Code, Decoration, ExecutionMode, ExecutionModel, StorageClass};

use crate::error::{Error, Result};
use crate::index::{Global, Index, MODE, MODE_ID, NAME};
use crate::type_table::{TypeTable, in_sequence};
use crate::uses::{Gatherer, Usage};
use crate::{
    Access, Binding, HeapUse, Resource, ResourceUse, SamplerPair, Stage, StageVariable, Type, TypeKind, interface,
    resources,
};

/// What it costs to hold one resource's binding and use, or one variable.
const STEPS: usize = 32;

/// A shader.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntryPoint {
    /// The name that a pipeline calls it by.
    pub name: String,
    /// Its stage.
    pub stage: Stage,
    /// Its execution modes, in the module's order.
    pub modes: Vec<Mode>,
    /// The size of a workgroup, for the stages that have one, however the module gives it.
    pub workgroup_size: Option<[u32; 3]>,
    /// For each side of the workgroup, the `SpecId` that sets it directly.
    pub workgroup_size_ids: [Option<u32>; 3],
    /// Every binding that the module declares, by set and binding.
    pub bindings: Vec<Binding>,
    /// What it does with each of [`Reflection::resources`](crate::Reflection::resources).
    pub uses: Vec<ResourceUse>,
    /// Which samplers meet which images.
    pub sampler_pairs: Vec<SamplerPair>,
    /// What it takes from descriptor heaps.
    pub heaps: Vec<HeapUse>,
    /// Its push constants.
    pub push_constants: Option<PushConstants>,
    /// Its inputs by location and component, and then the built-ins.
    pub inputs: Vec<StageVariable>,
    /// Its outputs, likewise.
    pub outputs: Vec<StageVariable>,
    /// The rest of its interface: workgroup memory, ray payloads and attributes, callable data, shader records, task
    /// payloads, and uniforms that have no binding.
    pub variables: Vec<Variable>,
    /// The bytes of workgroup memory that it uses, at most, as Vulkan's limit counts them; `None` if that is unknown.
    pub workgroup_memory: Option<u64>,
}

/// An execution mode.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mode {
    /// Which one.
    pub mode: ExecutionMode,
    /// Its operands. An id is replaced by the constant's value, and stays as it is if it has none, as for a type.
    pub operands: Vec<u32>,
}

/// A block of push constants.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PushConstants {
    /// Its name, or else that of its type, or an empty one.
    pub name: String,
    /// Its type.
    pub ty: usize,
    /// Where its first member starts, rounded down to a multiple of 4.
    pub offset: u32,
    /// The bytes from there to the end of its last member, rounded up to a multiple of 4.
    pub size: u32,
    /// Whether the entry point uses it.
    pub used: bool,
    /// The members that it reads, in order.
    pub members: Vec<u32>,
}

/// A variable of the interface that is no descriptor, push constant, input or output.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    /// Its name, or an empty one.
    pub name: String,
    /// What it is for.
    pub storage_class: StorageClass,
    /// Its type.
    pub ty: usize,
    /// Its location, as payloads may have.
    pub location: Option<u32>,
    /// Its bytes: by its explicit layout if it is a block that has one, and else by the rules of std430.
    pub size: Option<u64>,
    /// What the entry point does with it.
    pub access: Access,
}

/// An `OpEntryPoint`.
pub(crate) struct Header<'a> {
    pub(crate) name: String,
    pub(crate) stage: Stage,
    pub(crate) model: ExecutionModel,
    function: u32,
    interface: &'a [u32],
}

impl<'a> Header<'a> {
    pub(crate) fn read(instruction: RawInstruction<'a>) -> Result<Self> {
        let read = || {
            let (&[model, function], rest) = instruction.operand_words().split_first_chunk()?;
            let ((name, interface), model) = (LiteralString::split(rest)?, ExecutionModel(model));
            Some(Self { name: name.to_str_lossy().into_owned(), stage: Stage::of(model)?, model, function, interface })
        };
        read().ok_or_else(|| Error::invalid(Some(instruction.offset()), "an entry point has no name or no known stage"))
    }
}

/// What the entry points of a module share.
pub(crate) struct Reflector<'a> {
    pub(crate) index: &'a Index<'a>,
    pub(crate) table: TypeTable<'a>,
    pub(crate) gatherer: Gatherer<'a>,
    pub(crate) resources: Vec<Resource>,
}

impl Reflector<'_> {
    pub(crate) fn entry_point(&mut self, header: Header<'_>) -> Result<EntryPoint> {
        let Header { name, stage, function, interface, .. } = header;
        self.index.spend(STEPS * self.resources.len())?;
        let mut gathered = self.gatherer.gather(function)?;
        let member_count = |resource: usize| member_count(&self.table.types[self.resources[resource].ty]);
        let uses = self.gatherer.uses(&mut gathered, member_count)?;
        let mut entry = EntryPoint {
            name,
            stage,
            modes: Vec::new(),
            workgroup_size: None,
            workgroup_size_ids: [None; 3],
            bindings: resources::bindings(&self.resources, &uses),
            uses,
            heaps: self.gatherer.heap_uses(&gathered, &mut self.table)?,
            sampler_pairs: gathered.pairs,
            push_constants: None,
            inputs: Vec::new(),
            outputs: Vec::new(),
            variables: Vec::new(),
            workgroup_memory: None,
        };
        self.add_modes(&mut entry, function)?;
        self.add_globals(&mut entry, interface, &gathered.usages)?;
        entry.workgroup_memory = workgroup_memory(&entry.variables, &self.table.types);
        for list in [&mut entry.inputs, &mut entry.outputs] {
            list.sort_by_key(|it| (it.location.is_none(), it.location, it.component, it.index));
        }
        Ok(entry)
    }

    fn add_modes(&self, entry: &mut EntryPoint, function: u32) -> Result<()> {
        let (index, mut notes) = (self.index, Vec::new());
        index.notes(function, |note| notes.extend(matches!(note.kind, MODE | MODE_ID).then_some(note)))?;
        for note in notes.into_iter().rev() {
            let Some((&mode, words)) = note.words.split_first() else { continue };
            index.spend(4 + words.len())?;
            let value = |&word: &u32| Ok(if note.kind == MODE { word } else { index.number(word)?.unwrap_or(word) });
            entry
                .modes
                .push(Mode { mode: ExecutionMode(mode), operands: words.iter().map(value).collect::<Result<_>>()? });
            match (ExecutionMode(mode), words) {
                (ExecutionMode::LocalSize, &[x, y, z]) => entry.workgroup_size = Some([x, y, z]),
                (ExecutionMode::LocalSizeId, &[x, y, z]) => self.set_workgroup_size(entry, [x, y, z])?,
                _ => {}
            }
        }
        // The constant takes precedence over any mode.
        let (Some(id), Stage::Compute | Stage::Task | Stage::Mesh) = (index.workgroup_size, entry.stage) else {
            return Ok(());
        };
        match index.parts(id) {
            Some((Code::ConstantComposite | Code::SpecConstantComposite, &[_, _, x, y, z])) => {
                self.set_workgroup_size(entry, [x, y, z])
            }
            Some((Code::ConstantCompositeReplicateEXT | Code::SpecConstantCompositeReplicateEXT, &[_, _, side])) => {
                self.set_workgroup_size(entry, [side; 3])
            }
            Some((Code::SpecConstantOp, _)) => {
                let side = |part| {
                    index.folded(id, part).and_then(|side| side.try_into().ok()).ok_or_else(|| no_size(index, id))
                };
                (entry.workgroup_size, entry.workgroup_size_ids) = (Some([side(0)?, side(1)?, side(2)?]), [None; 3]);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn set_workgroup_size(&self, entry: &mut EntryPoint, [x, y, z]: [u32; 3]) -> Result<()> {
        let index = self.index;
        let side = |id| index.number(id)?.ok_or_else(|| no_size(index, id));
        entry.workgroup_size = Some([side(x)?, side(y)?, side(z)?]);
        entry.workgroup_size_ids = [index.spec_id(x)?, index.spec_id(y)?, index.spec_id(z)?];
        Ok(())
    }

    fn add_globals(&mut self, entry: &mut EntryPoint, interface: &[u32], usages: &[Usage]) -> Result<()> {
        let index = self.index;
        let mut listed = vec![false; usages.len()];
        interface.iter().filter_map(|&id| self.gatherer.flow.global(id)).for_each(|global| listed[global] = true);
        // What nothing uses can only be meant for a module's one shader.
        let is_alone = index.entry_points.len() == 1;
        for (place, (global, usage)) in index.globals.iter().zip(usages).enumerate() {
            let is_its_own = listed[place] || usage.access.is_used();
            match global.class {
                StorageClass::Input if is_its_own => {
                    interface::add(index, &mut self.table, entry.stage, (global, usage), &mut entry.inputs)?;
                }
                StorageClass::Output if is_its_own => {
                    interface::add(index, &mut self.table, entry.stage, (global, usage), &mut entry.outputs)?;
                }
                StorageClass::Input | StorageClass::Output | StorageClass::Private => {}
                _ if !(is_its_own || is_alone) || self.gatherer.is_bound(place) => {}
                StorageClass::PushConstant => {
                    let block = self.push_constants(global, usage)?;
                    entry.push_constants = Some(match entry.push_constants.take() {
                        Some(earlier) => earlier.or_with(block),
                        None => block,
                    });
                }
                _ if index.heap(global.id)?.is_some() => {}
                _ => entry.variables.push(self.variable(global, usage.access)?),
            }
        }
        Ok(())
    }

    fn push_constants(&mut self, global: &Global, usage: &Usage) -> Result<PushConstants> {
        let ty = self.table.add(global.ty)?;
        let block = &self.table.types[ty];
        self.index.spend(member_count(block))?;
        let first = match &block.kind {
            TypeKind::Struct { members, .. } => members.iter().filter_map(|member| member.offset).min(),
            _ => None,
        };
        // A block without any offsets is invalid, but every shading language would give it this layout.
        let end = if first.is_some() { block.size } else { block.std430.map(|(size, _)| size) };
        let end = end.and_then(|end| u32::try_from(end).ok()?.checked_next_multiple_of(4));
        let offset = first.unwrap_or(0) & !3;
        let end =
            end.ok_or_else(|| self.index.fault(global.id, "holds push constants of no known size below 4 GiB"))?;
        let mut name = self.index.name(global.id)?;
        if name.is_empty() {
            self.index.spend(block.name.len() / 4)?;
            name.clone_from(&block.name);
        }
        let (used, members) = (usage.access.is_used(), usage.members(0, member_count(block)));
        Ok(PushConstants { name, ty, offset, size: end - offset, used, members })
    }

    fn variable(&mut self, global: &Global, access: Access) -> Result<Variable> {
        self.index.spend(STEPS)?;
        let (mut name, mut location) = (&[][..], None);
        self.index.notes(global.id, |note| match note.kind {
            NAME => name = note.words,
            Decoration::Location => location = note.number(),
            _ => {}
        })?;
        let ty = self.table.add(global.ty)?;
        let held = &self.table.types[ty];
        let size = held.size.filter(|_| is_block(held)).or(held.std430.map(|(size, _)| size));
        Ok(Variable { name: self.index.string(name)?, storage_class: global.class, ty, location, size, access })
    }
}

impl PushConstants {
    /// The block that is used. Vulkan allows one, but if there are more the range covers them all.
    fn or_with(mut self, other: Self) -> Self {
        if self.used && other.used {
            let end = (self.offset + self.size).max(other.offset + other.size);
            self.offset = self.offset.min(other.offset);
            self.size = end - self.offset;
        }
        if other.used && !self.used { other } else { self }
    }
}

fn no_size(index: &Index<'_>, id: u32) -> Error {
    index
        .fault(id, "gives a workgroup size that is negative, undefined or past 2^32")
        .with_help("check the values of the specialization constants that it depends on")
}

fn member_count(ty: &Type) -> usize {
    if let TypeKind::Struct { members, .. } = &ty.kind { members.len() } else { 0 }
}

fn is_block(ty: &Type) -> bool {
    matches!(ty.kind, TypeKind::Struct { is_block: true, .. })
}

/// Blocks share their memory, and other variables follow each other.
fn workgroup_memory(variables: &[Variable], types: &[Type]) -> Option<u64> {
    let used = || variables.iter().filter(|it| it.storage_class == StorageClass::Workgroup && it.access.is_used());
    let shared = used().filter(|it| is_block(&types[it.ty])).try_fold(0, |most: u64, it| Some(most.max(it.size?)))?;
    let rest = used().filter(|it| !is_block(&types[it.ty])).map(|it| types[it.ty].std430);
    Some(in_sequence([Some((shared, 1))].into_iter().chain(rest))?.0)
}
