//! What each function has to be passed besides its own parameters.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};
use spirula_grammar::{ExecutionModel as Stage, StorageClass as S};
use spirula_ir::{Func, Global, Module, TypeKind};

use super::Printer;
use crate::names::Name;
use crate::print::prelude::*;
use crate::print::{Symbols, made};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    Global(Global),
    /// The sampler of a combined one.
    Sampler(Global),
    Extra(Extra),
}

/// What the module has no variable for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Extra {
    Sizes,
    Lane,
    Width,
    /// The inputs themselves, to interpolate.
    Input,
    /// What a mesh or object function has asked for.
    Counts,
}

const EXTRAS: usize = Extra::Counts as usize + 1;

impl Need {
    #[inline]
    fn index(self) -> usize {
        match self {
            Self::Extra(extra) => extra as usize,
            Self::Global(global) => EXTRAS + 2 * global.index(),
            Self::Sampler(global) => EXTRAS + 2 * global.index() + 1,
        }
    }
}

impl Extra {
    /// Its type and its name.
    pub(super) fn spelling(self) -> [&'static str; 2] {
        match self {
            Self::Sizes => ["constant uint*", "spirula_sizes"],
            Self::Lane => ["uint", "spirula_thread_index_in_simdgroup"],
            Self::Width => ["uint", "spirula_threads_per_simdgroup"],
            Self::Input => ["thread StageInput&", "stage_input"],
            Self::Counts => ["thread uint3&", "stage_counts"],
        }
    }
}

/// A function that has been printed, but for the end of its signature.
pub(super) struct Printed {
    /// Its text up to that, and after.
    pub(super) head: Range<usize>,
    pub(super) body: Range<usize>,
    pub(super) has_parameters: bool,
    pub(super) function: Func,
}

#[derive(Clone, Default)]
struct Known {
    /// One more than its latest position among those of all functions.
    latest: usize,
    /// Where it has been declared as a parameter.
    parameter: Range<usize>,
    /// Only for a sampler.
    name: Name,
}

pub(super) struct Needs {
    /// Those of each function in turn.
    all: Vec<Need>,
    of_function: SmallVec<[Range<usize>; 4]>,
    /// Where those of the current function start.
    start: usize,
    known: Vec<Known>,
    pub(super) printed: Vec<Printed>,
}

impl Needs {
    pub(super) fn new(module: &Module, symbols: &mut Symbols) -> Self {
        let mut known = vec![Known::default(); 2 * module.globals.len() + EXTRAS];
        for global in module.globals.keys() {
            if let TypeKind::SampledImage(_) = module.kind(module.innermost_element(module.contents(global))) {
                let wanted = symbols.global_name(global) + "_sampler";
                known[Need::Sampler(global).index()].name = symbols.names.claim(&wanted, made(b's', global.index()));
            }
        }
        Self {
            all: Vec::with_capacity(4 * module.globals.len()),
            of_function: smallvec![0..0; module.functions.len()],
            start: 0,
            known,
            printed: Vec::with_capacity(module.functions.len()),
        }
    }

    #[inline]
    pub(super) fn note(&mut self, need: Need) {
        let latest = &mut self.known[need.index()].latest;
        if *latest <= self.start {
            self.all.push(need);
            *latest = self.all.len();
        }
    }

    /// Ends the notes of the current function.
    pub(super) fn close(&mut self, printed: Printed) {
        self.all[self.start..].sort_unstable();
        self.of_function[printed.function.index()] = self.start..self.all.len();
        self.start = self.all.len();
        self.printed.push(printed);
    }

    pub(super) fn of(&self, function: Func) -> &[Need] {
        &self.all[self.of_function[function.index()].clone()]
    }
}

impl Printer<'_> {
    /// Writes its name, and has the current function passed it.
    #[inline]
    pub(super) fn need(&mut self, need: Need) {
        self.state.needs.note(need);
        self.need_name(need);
    }

    #[inline]
    pub(super) fn need_name(&mut self, need: Need) {
        match need {
            Need::Global(global) => self.global_name(global),
            Need::Sampler(_) => self.name(self.state.needs.known[need.index()].name),
            Need::Extra(extra) => self.put(extra.spelling()[1]),
        }
    }

    /// Writes something for each need of a function, as the end of a list.
    pub(super) fn each_need(&mut self, function: Func, mut follows: bool, write: fn(&mut Self, Need)) {
        for position in self.state.needs.of_function[function.index()].clone() {
            if self.is_too_long() {
                return;
            }
            if std::mem::replace(&mut follows, true) {
                self.put(", ");
            }
            write(self, self.state.needs.all[position]);
        }
    }

    /// The address space of what is no resource.
    pub(super) fn space(&mut self, class: S) -> &'static str {
        match class {
            S::Workgroup => "threadgroup",
            S::Output if self.entry.stage == Stage::MeshEXT => "threadgroup",
            S::Function | S::Private | S::Input | S::Output => "thread",
            S::TaskPayloadWorkgroupEXT if self.entry.stage == Stage::MeshEXT => "const object_data",
            S::TaskPayloadWorkgroupEXT => "object_data",
            S::StorageBuffer | S::Uniform | S::PhysicalStorageBuffer => "device",
            _ => {
                self.refuse(format_args!("this use of the storage class {class}"));
                ""
            }
        }
    }

    /// Declares it as a function is passed it.
    pub(super) fn parameter_for(&mut self, need: Need) {
        let (known, start) = (self.state.needs.known[need.index()].parameter.clone(), self.here());
        if !known.is_empty() {
            return self.state.out.bytes.extend_from_within(known);
        }
        match need {
            Need::Extra(extra) => self.put(extra.spelling()[0]),
            Need::Global(global) if !self.is_resource(global) => {
                self.state.out.offset = self.module.globals[global].offset;
                self.reference(self.module.global_class(global), self.module.contents(global));
            }
            Need::Global(_) | Need::Sampler(_) => self.passed_resource(need),
        }
        self.put(" ");
        self.need_name(need);
        self.state.needs.known[need.index()].parameter = start..self.here();
    }
}
