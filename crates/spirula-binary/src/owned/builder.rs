use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use spirula_grammar::{Class, Code, Entry, StorageClass, Version};

use super::{Block, Function, Instruction, Module};
use crate::{Binary, Error, ErrorKind, Id, Requirements, Section};

/// Builds a module: it hands out ids, makes each type and constant once, and puts each instruction in its section.
///
/// No step fails. The first mistake is kept, and [`finish`](Self::finish) gives it.
///
/// ```
/// use spirula_binary::owned::{Builder, ExecutionMode, Instruction};
/// use spirula_grammar::{AddressingModel, ExecutionModel, MemoryModel, Version};
///
/// let mut builder = Builder::new(Version::new(1, 3));
/// builder.push(Instruction::MemoryModel {
///     addressing_model: AddressingModel::Logical,
///     memory_model: MemoryModel::GLSL450,
/// });
/// let void = builder.type_void();
/// let (main, _) = builder.begin_function(void, &[]);
/// builder.define(|result_id| Instruction::Label { result_id });
/// let result_type = builder.type_float(64);
/// let one = builder.constant(result_type, 1.0_f64);
/// builder.define(|result_id| Instruction::FAdd { result_type, result_id, operand_1: one, operand_2: one });
/// builder.push(Instruction::Return);
/// builder.push(Instruction::FunctionEnd);
/// builder.entry_point(ExecutionModel::GLCompute, main, "main", &[]);
/// let mode = ExecutionMode::LocalSize { x_size: 64, y_size: 1, z_size: 1 };
/// builder.push(Instruction::ExecutionMode { entry_point: main, mode });
///
/// // It declares `Shader` and `Float64`.
/// let words = builder.finish_with_requirements()?;
/// # assert_eq!(words[5..9], [0x2_0011, 1, 0x2_0011, 10]);
/// # Ok::<(), spirula_binary::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Builder {
    module: Module,
    /// By the instruction's words, with zero for its result id.
    shared: BTreeMap<Vec<u32>, Id>,
    open: Option<Function>,
    /// The open function's variables, which go to the start of its first block when it ends.
    variables: Vec<Instruction>,
    error: Option<Error>,
}

impl Builder {
    /// Starts an empty module.
    pub fn new(version: Version) -> Self {
        Module::new(version).into()
    }

    /// A new id, for what is used before it is defined.
    pub fn id(&mut self) -> Id {
        self.module.new_id().unwrap_or_else(|| {
            self.fail(ErrorKind::OutOfIds);
            Id(0)
        })
    }

    /// Adds the instruction that `make` gives for a new id, and returns that id.
    pub fn define(&mut self, make: impl FnOnce(Id) -> Instruction) -> Id {
        let id = self.id();
        self.push(make(id));
        id
    }

    /// As [`define`](Self::define), but an equal type, constant, import or string that was interned before is reused.
    ///
    /// Decorations do not count, so use `define` for a type that must have its own. `make` may be called twice.
    pub fn intern(&mut self, make: impl Fn(Id) -> Instruction) -> Id {
        // Writing the module reports what cannot be encoded.
        let Ok(key) = make(Id(0)).to_words() else { return self.define(make) };
        if let Some(&id) = self.shared.get(&key) {
            return id;
        }
        let id = self.define(make);
        self.shared.insert(key, id);
        id
    }

    /// Adds an instruction at the end of its section, or of the open function.
    ///
    /// Types, constants and global variables go to the globals even while a function is open, and a function's
    /// variables go to the start of its first block.
    pub fn push(&mut self, instruction: Instruction) {
        let code = instruction.code();
        let section = Section::of(code).unwrap_or(Section::Globals);
        let is_global = section < Section::Globals || is_global(&instruction);
        match (&mut self.open, instruction) {
            (None, definition) if code == Code::Function => {
                self.open = Some(Function { definition, parameters: Vec::new(), blocks: Vec::new(), end: Vec::new() });
            }
            (Some(_), _) if code == Code::Function => self.fail(ErrorKind::Misplaced(code)),
            (Some(function), Instruction::Label { result_id }) => {
                function.blocks.push(Block { label: result_id, instructions: Vec::new() });
            }
            (Some(_), Instruction::FunctionEnd) => self.end_function(),
            (Some(function), instruction) if !is_global => match (code, function.blocks.last_mut()) {
                (Code::Variable | Code::UntypedVariableKHR, _) => self.variables.push(instruction),
                (Code::FunctionParameter | Code::Line | Code::NoLine, None) => function.parameters.push(instruction),
                (Code::FunctionParameter, _) | (_, None) => self.fail(ErrorKind::Misplaced(code)),
                (_, Some(block)) => block.instructions.push(instruction),
            },
            (_, instruction) => match self.module.section_mut(section) {
                Some(list) if is_global || may_be_global(code) => list.push(instruction),
                _ => self.fail(ErrorKind::Misplaced(code)),
            },
        }
    }

    fn end_function(&mut self) {
        let Some(mut function) = self.open.take() else { return };
        match function.blocks.first_mut() {
            Some(first) => _ = first.instructions.splice(..0, self.variables.drain(..)),
            None if self.variables.is_empty() => {}
            None => self.fail(ErrorKind::Misplaced(Code::Variable)),
        }
        function.end.push(Instruction::FunctionEnd);
        self.module.functions.push(function);
    }

    fn fail(&mut self, kind: ErrorKind) {
        self.error.get_or_insert_with(|| kind.into());
    }

    /// The module, or the first mistake.
    pub fn finish(mut self) -> Result<Module, Error> {
        if self.open.is_some() {
            self.fail(ErrorKind::UnendedFunction);
        }
        self.error.map_or(Ok(self.module), Err)
    }

    /// The module's words, with the [`Requirements`] for its version declared. The version rises if it must.
    pub fn finish_with_requirements(self) -> Result<Vec<u32>, Error> {
        let words = self.finish()?.to_words()?;
        let binary = Binary::from_words(&words)?;
        Ok(Requirements::for_version(&binary, binary.header().version)?.apply(&binary))
    }
}

/// Goes on from a module. Its undecorated imports, strings, types and constants count as interned, structs and
/// specialization constants aside.
impl From<Module> for Builder {
    fn from(module: Module) -> Self {
        let mut decorated = BTreeSet::new();
        for annotation in &module.annotations {
            match annotation {
                Instruction::GroupDecorate { targets, .. } => decorated.extend(targets.iter().copied()),
                _ => decorated.extend(annotation.to_words().ok().and_then(|words| words.get(1).copied().map(Id))),
            }
        }
        let mut shared = BTreeMap::new();
        for instruction in module.imports.iter().chain(&module.sources).chain(&module.globals) {
            let code = instruction.code();
            let is_constant = code.name().is_some_and(|name| name.starts_with("OpConstant"));
            let is_value = code.is_type() || is_constant || matches!(code, Code::ExtInstImport | Code::String);
            if let Some(id) =
                instruction.result_id().filter(|id| is_value && code != Code::TypeStruct && !decorated.contains(id))
                && let Ok(mut key) = instruction.to_words()
            {
                key[1 + usize::from(code.has_result_type())] = 0;
                shared.entry(key).or_insert(id);
            }
        }
        Self { module, shared, open: None, variables: Vec::new(), error: None }
    }
}

fn is_global(instruction: &Instruction) -> bool {
    match instruction {
        Instruction::Variable { storage_class, .. } | Instruction::UntypedVariableKHR { storage_class, .. } => {
            *storage_class != StorageClass::Function
        }
        _ => {
            let code = instruction.code();
            code.is_type() || code.is_constant() || class(code) == Some(Class::TypeDeclaration)
        }
    }
}

/// Of vendors' instructions, the grammar does not say where they stand.
fn may_be_global(code: Code) -> bool {
    matches!(code, Code::Undef | Code::Line | Code::NoLine | Code::ExtInst | Code::ExtInstWithForwardRefsKHR)
        || code.entry().is_none_or(|entry| entry.availability().min_version.is_none())
}

fn class(code: Code) -> Option<Class> {
    code.entry().and_then(Entry::class)
}
