//! The parts before the first type.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula_grammar::{AddressingModel, Code, Decoration, ExecutionMode, LinkageType, StorageClass};

use super::Writer;
use crate::header::Header;
use crate::interface::EntryPoint;
use crate::program::{Id, Item, Part, Span, first_word};
use crate::workgroup;

impl Writer<'_> {
    /// Writes the items of a part, but none twice.
    pub(super) fn distinct(&mut self, part: Part) {
        let mut seen = FxHashSet::default();
        for item in self.kept.part(part) {
            let start = self.words.len();
            self.copy(self.program.body(item));
            if !seen.insert(self.words[start..].to_vec()) {
                self.words.truncate(start);
            }
        }
    }

    pub(super) fn memory_model(&mut self) {
        let Header { mut addressing, memory_model, .. } = self.plan.header;
        let is_physical = |ty: Span<'_>| {
            matches!(ty.code(), Code::TypePointer | Code::TypeUntypedPointerKHR)
                && StorageClass(ty.word(2)) == StorageClass::PhysicalStorageBuffer
        };
        let is_raised = |item: &Item| self.program.body(item).word(1) == AddressingModel::PhysicalStorageBuffer64.0;
        if self.program.part(Part::MemoryModel).any(is_raised)
            && self.kept.part(Part::Globals).any(|item| is_physical(self.program.body(item)))
        {
            addressing = AddressingModel::PhysicalStorageBuffer64;
        }
        self.emit(Code::MemoryModel, &[addressing.0, memory_model.0]);
        self.distinct(Part::MemoryModel);
    }

    pub(super) fn entry_points(&mut self) {
        for (item, interface) in self.program.part(Part::EntryPoints).zip(&self.plan.interfaces) {
            let head = EntryPoint::of(self.program, item).head;
            self.words.push(first_word(head.code(), head.words.len() + interface.len()));
            self.copy(head.from(1));
            for &id in interface {
                let number = self.number(id);
                self.words.push(number);
            }
        }
    }

    pub(super) fn modes(&mut self) {
        let sized: FxHashSet<Id> = self.plan.sizes.iter().map(|size| size.0).collect();
        for mode in self.kept.part(Part::Modes).map(|item| self.program.body(item)) {
            let is_size = matches!(ExecutionMode(mode.word(2)), ExecutionMode::LocalSize | ExecutionMode::LocalSizeId);
            if !(is_size && sized.contains(&mode.id(1))) {
                self.copy(mode);
            }
        }
        for &(function, parts) in &self.plan.sizes {
            let (code, mode, [x, y, z]) = match workgroup::literals(self.program, parts) {
                Some(size) => (Code::ExecutionMode, ExecutionMode::LocalSize, size),
                None => (Code::ExecutionModeId, ExecutionMode::LocalSizeId, parts.map(|id| self.number(id))),
            };
            let function = self.number(function);
            self.emit(code, &[function, mode.0, x, y, z]);
        }
    }

    /// A class takes the names of its leader, or if that has none, of the first member that has.
    pub(super) fn names(&mut self) {
        let (kept, program) = (self.kept, self.program);
        let mut stand_ins = FxHashMap::default();
        for name in program.names.iter().map(|&at| program.instruction(at)).filter(|it| kept.is_reached(it.id(1))) {
            let (id, leader) = (name.id(1), kept.leader(name.id(1)));
            let is_nameless = || !program.notes(leader).next().is_some_and(Span::is_name);
            if id == leader || (is_nameless() && *stand_ins.entry(leader).or_insert(id) == id) {
                self.copy(name);
            }
        }
    }

    pub(super) fn decorations(&mut self) {
        let (kept, program) = (self.kept, self.program);
        for note in program.decorations.iter().map(|&at| program.instruction(at)).filter(|it| kept.has(it.id(1))) {
            let is_dropped = if note.decorates(Decoration::LinkageAttributes) {
                !self.plan.keep_exports && note.words.last() != Some(&LinkageType::Import.0)
            } else {
                !self.plan.sizes.is_empty() && workgroup::is_size_decoration(program, note)
            };
            if !is_dropped {
                self.copy(note);
            }
        }
    }
}
