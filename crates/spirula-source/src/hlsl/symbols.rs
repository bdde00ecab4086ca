//! The names of module-level things, and what the declarations have to supply besides.

use rustc_hash::FxHashSet;
use spirula_directx::shader::Assignment;
use spirula_grammar::{ExecutionModel as Stage, StorageClass};
use spirula_ir::{EntryPoint, Func, Global, Module, Type};

use super::{Printer, reserved};
use crate::print::{Naming, Page, Symbols};

/// Globals that share a declaration share its name.
pub(super) fn claim(module: &Module, functions: &[Func], resources: &Assignment) -> Symbols {
    let declared_as = |global| resources.of_global.get(&global).map_or(global, |&it| resources.declarations[it].0);
    Symbols::new(module, functions, [reserved::is_reserved, reserved::is_keyword], declared_as)
}

#[derive(Default)]
pub(super) struct Needs {
    /// The aggregates that need a function to construct them.
    pub(super) constructed: FxHashSet<Type>,
    /// Those that need one to choose between two, which `?:` cannot.
    pub(super) selected: FxHashSet<Type>,
    /// The members of input and output blocks that have been mentioned.
    pub(super) used_members: FxHashSet<(Global, u32)>,
    /// The globals that are parameters of `main`, which every function is passed.
    pub(super) passed: Vec<Global>,
}

impl Needs {
    pub(super) fn new(module: &Module, entry: &EntryPoint) -> Self {
        let is_passed = |global: &Global| match module.global_class(*global) {
            StorageClass::IncomingRayPayloadKHR | StorageClass::IncomingCallableDataKHR => true,
            StorageClass::HitAttributeKHR => entry.stage != Stage::IntersectionKHR,
            class => class == StorageClass::TaskPayloadWorkgroupEXT && entry.stage == Stage::MeshEXT,
        };
        Self { passed: entry.interface.iter().copied().filter(is_passed).take(3).collect(), ..Self::default() }
    }
}

impl<'a> Naming<'a> for Printer<'a> {
    const MAIN: &'static str = "shader_main";

    #[inline]
    fn symbols(&mut self) -> (&mut Symbols, &mut Page) {
        (&mut self.state.symbols, &mut self.state.out)
    }
}
