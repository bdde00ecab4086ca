//! From the IR to SPIR-V.
//!
//! Functions are written first, from the entry points and exports on, and give an id to all that they name. The
//! declarations with an id follow. Capabilities and extensions are then read off the finished words. For another
//! version than the module's own, a copy is adapted first.

mod adapt;
mod annotations;
mod declarations;
mod entry_points;
mod flow;
mod function;
mod ids;
mod section;
mod target;

use spirula_binary::{Binary, MAGIC, Requirements};
use spirula_grammar::{AddressingModel, Code, Decoration, LinkageType, StorageClass, TargetEnv};

use crate::{Decorations, Error, Module, Operand};
use entry_points::Uses;
use ids::Ids;
use section::Section;

/// How to lower.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LowerOptions {
    /// What to write for. With none, it is the module's own version of SPIR-V, or the first later one that works.
    pub target_env: Option<TargetEnv>,
    /// Whether to leave out the resources that no code uses and no entry point lists.
    pub drop_unused_resources: bool,
    /// Whether to leave out the specialization constants that nothing uses.
    pub drop_unused_constants: bool,
}

/// Writes a module as SPIR-V. The module must [`verify`](crate::verify).
///
/// The output holds what the entry points and exports reach, and the resources, specialization constants and debug
/// information that nothing uses. Its capabilities, extensions and interface lists are those that this calls for.
///
/// What differs between versions is converted, or refused by name. Vulkan's rules on layouts, bindings and built-ins
/// are a validator's to check.
pub fn lower(module: &Module, options: &LowerOptions) -> Result<Vec<u32>, Error> {
    let env = options.target_env;
    let version = match env {
        Some(env) => env.version(),
        None => match write(module, options)? {
            (words, requirements) if target::check_version(&requirements, module.version).is_ok() => return Ok(words),
            (_, requirements) => requirements.version,
        },
    };
    let mut module = module.clone();
    adapt::adapt(&mut module, version, env.and_then(TargetEnv::vulkan))?;
    let (words, requirements) = write(&module, options)?;
    target::check_version(&requirements, version)?;
    if let Some(env) = env.filter(|env| env.vulkan().is_some()) {
        target::check_vulkan(&module, &requirements, env)?;
    }
    Ok(words)
}

/// The module as it stands, and what it requires.
fn write(module: &Module, options: &LowerOptions) -> Result<(Vec<u32>, Requirements), Error> {
    let words = Writer::new(module).module(options)?;
    // An offset into these words would mean nothing to the caller.
    let unreadable = |error: spirula_binary::Error| Error::invalid(error.kind().to_string());
    let binary = Binary::from_words(&words).map_err(unreadable)?;
    let requirements = Requirements::for_version(&binary, module.version).map_err(unreadable)?;
    Ok((requirements.apply(&binary), requirements))
}

struct Writer<'m> {
    module: &'m Module,
    ids: Ids<'m>,
    uses: Uses,
    /// Whether any pointer is a device address.
    has_addresses: bool,
    names: Section,
    decorations: Section,
    declared: Section,
    /// Imported functions, which precede all others.
    prototypes: Section,
    code: Section,
    trailing: Section,
}

impl<'m> Writer<'m> {
    fn new(module: &'m Module) -> Self {
        let (ids, declarations) = (Ids::new(module), module.declarations().len());
        Self {
            module,
            uses: Uses::new(module.functions.len(), ids.slot_count()),
            ids,
            has_addresses: false,
            names: Section::with_capacity(4 * declarations),
            decorations: Section::with_capacity(4 * declarations),
            declared: Section::with_capacity(5 * declarations),
            prototypes: Section::default(),
            code: Section::with_capacity(5 * (module.size() - declarations) + 16),
            trailing: Section::default(),
        }
    }

    /// The words of the module, with the capabilities and extensions that its producer declared.
    fn module(mut self, options: &LowerOptions) -> Result<Vec<u32>, Error> {
        self.reach_roots(options);
        let modes = self.execution_modes();
        let sources = self.preamble(&[Code::Source, Code::SourceContinued, Code::SourceExtension]);
        let processes = self.preamble(&[Code::ModuleProcessed]);
        let addressing_modes = self.preamble(&[Code::SamplerImageAddressingModeNV]);
        let followed = self.follow_references(0)?;
        // These come last, so that ids do not depend on whether a list was complete.
        for &global in self.module.entry_points.iter().flat_map(|entry_point| &entry_point.interface) {
            if self.is_listed(global) {
                self.ids.reach(global.into());
            }
        }
        self.follow_references(followed)?;
        self.declarations()?;
        let mut entry_points = Section::with_capacity(32);
        self.entry_points(&mut entry_points)?;

        let (module, mut head, mut model) = (self.module, Section::with_capacity(32), Section::default());
        head.words.extend([MAGIC, module.version.to_word(), 0, self.ids.bound, 0]);
        module.declared_capabilities.iter().for_each(|capability| head.write(Code::Capability, [capability.0]));
        module.declared_extensions.iter().for_each(|&name| head.write_text(Code::Extension, [], module.string(name)));
        let addressing =
            if self.has_addresses { AddressingModel::PhysicalStorageBuffer64 } else { AddressingModel::Logical };
        model.write(Code::MemoryModel, [addressing.0, module.memory_model.0]);
        Section::join(&[
            &head,
            &self.ids.imports,
            &model,
            &addressing_modes,
            &entry_points,
            &modes,
            &self.ids.strings,
            &sources,
            &self.names,
            &processes,
            &self.decorations,
            &self.declared,
            &self.ids.extras,
            &self.prototypes,
            &self.code,
            &self.trailing,
        ])
    }

    fn reach_roots(&mut self, options: &LowerOptions) {
        let module = self.module;
        for entry_point in &module.entry_points {
            self.ids.reach(Operand::Function(entry_point.function));
        }
        for (function, _) in module.functions.iter().filter(|(_, data)| is_exported(module, data.decorations)) {
            self.ids.reach(Operand::Function(function));
        }
        for &declaration in module.declarations().iter().filter(|&&it| survives_unused(module, it, options)) {
            self.ids.reach(declaration);
        }
    }

    /// Writes each function and annotates each declaration that has an id, which may give one to more.
    ///
    /// It starts at the one with index `next`, and returns how many there are.
    fn follow_references(&mut self, mut next: usize) -> Result<usize, Error> {
        let mut scratch = function::Scratch::default();
        while let Some(&reached) = self.ids.reached.get(next) {
            next += 1;
            if let Operand::Function(function) = reached {
                self.ids.references.clear();
                self.function(function, &mut scratch)?;
                self.record_uses(function);
            } else {
                self.annotate_declaration(reached);
                self.module.for_each_need(reached, |need| _ = self.ids.reach(need));
            }
        }
        Ok(next)
    }

    fn preamble(&mut self, codes: &[Code]) -> Section {
        let mut section = Section::default();
        for &(code, operands) in self.module.preamble.iter().filter(|it| codes.contains(&it.0)) {
            let start = section.begin(code, []);
            self.ids.complete(&mut section, start, self.module.list(operands));
        }
        section
    }
}

fn is_exported(module: &Module, decorations: Decorations) -> bool {
    let linkage = module.decoration(decorations, Decoration::LinkageAttributes).and_then(<[_]>::last);
    linkage.is_some_and(|&linkage| linkage != Operand::Literal(LinkageType::Import.0))
}

/// Whether a host, a linker or a debugger may look for a declaration that no code uses.
fn survives_unused(module: &Module, declaration: Operand, options: &LowerOptions) -> bool {
    match declaration {
        Operand::Global(global) => {
            use StorageClass as S;
            let is_sought = match module.global_class(global) {
                S::Private | S::Workgroup | S::Input | S::Output => false,
                S::UniformConstant | S::Uniform | S::StorageBuffer | S::PushConstant => !options.drop_unused_resources,
                _ => true,
            };
            is_sought || is_exported(module, module.globals[global].decorations)
        }
        Operand::Constant(constant) => {
            let data = &module.constants[constant];
            module.has_decoration(data.decorations, Decoration::BuiltIn)
                || module.has_decoration(data.decorations, Decoration::SpecId) && !options.drop_unused_constants
                || declarations::extended_set(module, declaration).is_some()
        }
        _ => false,
    }
}
