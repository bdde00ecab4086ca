//! Entry points, with their modes and the interface lists that their code calls for.

use std::ops::Range;

use rustc_hash::FxHashSet;
use spirula_grammar::{Code, StorageClass, Version};

use super::Writer;
use super::annotations::has_ids;
use super::section::Section;
use crate::limits::Budget;
use crate::{EntryPoint, Error, Func, Global, Operand};

/// The globals and functions that each function names.
pub(super) struct Uses {
    ranges: Vec<Range<usize>>,
    named: Vec<Operand>,
    /// By slot, the last walk that met it.
    marks: Vec<u32>,
    walk: u32,
}

impl Uses {
    pub(super) fn new(functions: usize, slots: usize) -> Self {
        Self { ranges: vec![0..0; functions], named: Vec::with_capacity(32), marks: vec![0; slots], walk: 0 }
    }

    /// Whether the present walk meets the slot for the first time.
    fn meets(&mut self, slot: Option<usize>) -> bool {
        slot.is_some_and(|slot| std::mem::replace(&mut self.marks[slot], self.walk) != self.walk)
    }
}

impl Writer<'_> {
    /// Takes the references since they were last cleared as those of `function`.
    pub(super) fn record_uses(&mut self, function: Func) {
        let (start, uses) = (self.uses.named.len(), &mut self.uses);
        uses.walk += 1;
        for &named in &self.ids.references {
            if uses.meets(self.ids.slot(named)) {
                uses.named.push(named);
            }
        }
        uses.ranges[function.index()] = start..uses.named.len();
    }

    /// Before SPIR-V 1.4, an interface lists only inputs and outputs.
    pub(super) fn is_listed(&self, global: Global) -> bool {
        self.module.version >= Version::new(1, 4)
            || matches!(self.module.global_class(global), StorageClass::Input | StorageClass::Output)
    }

    pub(super) fn execution_modes(&mut self) -> Section {
        let (module, mut section, mut seen) = (self.module, Section::default(), FxHashSet::default());
        for function in module.entry_points.iter().map(|it| it.function).filter(|&it| seen.insert(it)) {
            for &(mode, operands) in &module.functions[function].modes {
                let operands = module.list(operands);
                let code = if has_ids(operands) { Code::ExecutionModeId } else { Code::ExecutionMode };
                let start = section.begin(code, [self.ids.reach(Operand::Function(function)), mode.0]);
                self.ids.complete(&mut section, start, operands);
            }
        }
        section
    }

    pub(super) fn entry_points(&mut self, section: &mut Section) -> Result<(), Error> {
        let (mut budget, mut queue) = (Budget::for_size(self.code.words.len()), Vec::with_capacity(32));
        for entry_point in &self.module.entry_points {
            let function = self.ids.reach(Operand::Function(entry_point.function));
            let start = section.begin(Code::EntryPoint, [entry_point.stage.0, function]);
            section.text(self.module.string(entry_point.name));
            self.interface(entry_point, section, &mut queue);
            section.end(start);
            budget.spend(queue.len(), "listing what each entry point uses")?;
        }
        Ok(())
    }

    /// Writes the globals that the entry point declares, and then those that it only uses.
    fn interface(&mut self, entry_point: &EntryPoint, section: &mut Section, queue: &mut Vec<Operand>) {
        self.uses.walk += 1;
        queue.clear();
        queue.extend(entry_point.interface.iter().map(|&global| Operand::Global(global)));
        queue.push(Operand::Function(entry_point.function));
        let mut next = 0;
        while let Some(&named) = queue.get(next) {
            next += 1;
            match named {
                _ if !self.uses.meets(self.ids.slot(named)) => {}
                Operand::Function(function) => {
                    queue.extend(&self.uses.named[self.uses.ranges[function.index()].clone()]);
                }
                Operand::Global(global) if self.ids.is_reached(named) => {
                    queue.extend(self.module.globals[global].initializer);
                    if self.is_listed(global) {
                        section.words.push(self.ids.reach(named));
                    }
                }
                _ => {}
            }
        }
    }
}
