//! The constant with the built-in `WorkgroupSize`, which sets the size of every entry point in its module.
//!
//! Where that would now reach the entry points of another input, execution modes take its place.

use spirula_grammar::{BuiltIn, Code, Decoration, ExecutionModel as Model, Version};

use crate::error::{Error, Result};
use crate::interface::EntryPoint;
use crate::program::{Id, Part, Program, Span};
use crate::prune::Kept;

/// The first version with `LocalSizeId`.
const HAS_SIZE_BY_ID: Version = Version::new(1, 2);

pub(crate) struct Sizes {
    /// For each input, its constant or 0.
    constants: Vec<Id>,
    /// The functions of the entry points that have workgroups, and the constant of each or 0.
    entries: Vec<(Id, Id)>,
}

/// Functions and the constants that give their size. With any, the built-in is dropped.
pub(crate) type Modes = Vec<(Id, [Id; 3])>;

/// Whether it makes a constant the workgroup size.
pub(crate) fn is_size_decoration(program: &Program<'_>, note: Span<'_>) -> bool {
    note.decorates(Decoration::BuiltIn)
        && BuiltIn(note.word(3)) == BuiltIn::WorkgroupSize
        && program.definition(note.id(1)).code().is_constant()
}

impl Sizes {
    pub(crate) fn find(program: &Program<'_>) -> Self {
        let mut constants = vec![0; program.units.len()];
        for note in program.decorations.iter().map(|&at| program.instruction(at)) {
            if is_size_decoration(program, note) {
                constants[program.owner(note.id(1)).unit as usize] = note.id(1);
            }
        }
        let entries = program.part(Part::EntryPoints).filter_map(|item| {
            let EntryPoint { model, function, .. } = EntryPoint::of(program, item);
            let meshes = [Model::TaskNV, Model::MeshNV, Model::TaskEXT, Model::MeshEXT];
            let has_workgroups = matches!(model, Model::GLCompute | Model::Kernel) || meshes.contains(&model);
            has_workgroups.then(|| (function, constants[item.unit as usize]))
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_unstable();
        entries.dedup();
        Self { constants, entries }
    }

    /// The constants that count even if nothing names them.
    pub(crate) fn roots(&self) -> impl Iterator<Item = Id> {
        self.entries.iter().map(|entry| entry.1).filter(|&constant| constant != 0)
    }

    pub(crate) fn settle(&self, kept: &Kept<'_>, version: Version) -> Result<Modes> {
        let program = kept.program;
        let present = || self.constants.iter().copied().filter(|&id| id != 0 && kept.has(id));
        let Some(first) = present().next() else { return Ok(Modes::new()) };
        let stranger = self.entries.iter().find(|entry| kept.leader(entry.1) != first).map(|entry| entry.0);
        let Some(other) = stranger.or(present().nth(1)) else { return Ok(Modes::new()) };
        let clash = |constant: Id, help: &str| -> Error {
            let other = if program.owner(constant).unit == program.owner(first).unit { other } else { first };
            let (a, b) = (program.file(constant), program.file(other));
            program.error(constant, format!("the WorkgroupSize constant of {a} would also hold for {b}"), help)
        };
        let mut of_entries: Vec<Id> = self.roots().map(|id| kept.leader(id)).collect();
        of_entries.sort_unstable();
        if let Some(constant) = present().find(|id| of_entries.binary_search(id).is_err()) {
            return Err(clash(constant, "pass the size to the library's functions as an argument"));
        }
        let mode = |&(function, constant): &(Id, Id)| {
            let size = program.definition(constant);
            let parts = [3, 4, 5].map(|index| size.id(index));
            let is_whole = matches!(size.code(), Code::ConstantComposite | Code::SpecConstantComposite);
            if is_whole && !parts.contains(&0) && (version >= HAS_SIZE_BY_ID || literals(program, parts).is_some()) {
                return Ok((function, parts));
            }
            Err(clash(constant, "compile for SPIR-V 1.2 or later, and give the size as three constants"))
        };
        self.entries.iter().filter(|entry| entry.1 != 0).map(mode).collect()
    }
}

/// The size, if it cannot be specialized.
pub(crate) fn literals(program: &Program<'_>, parts: [Id; 3]) -> Option<[u32; 3]> {
    let parts = parts.map(|id| program.definition(id));
    parts.iter().all(|part| part.code() == Code::Constant).then(|| parts.map(|part| part.word(3)))
}
