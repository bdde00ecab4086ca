//! Everything outside function bodies.

use spirula_binary::{LiteralString, RawInstruction};
use spirula_grammar::{Capability, Code, ExecutionMode, ExecutionModel, ExtSet, FunctionControl, MemoryModel};

use super::index::Entity;
use super::{Lifter, fixed};
use crate::{
    Constant, ConstantKind, Decorations, EntryPoint, Error, Func, Function, GlobalData, List, Operand, Summary, Symbol,
    Type,
};

/// Room for the resources that join an entry point's interface later.
const SPARE_INTERFACE: usize = 8;

impl Lifter<'_> {
    pub(super) fn declarations(&mut self) -> Result<(), Error> {
        let offsets = std::mem::take(&mut self.index.declarations);
        let (mut has_memory_model, mut header) = (false, 0);
        for (index, &offset) in offsets.iter().enumerate() {
            let instruction = self.at(offset);
            match instruction.code() {
                Code::EntryPoint | Code::ExecutionMode | Code::ExecutionModeId => header = index + 1,
                code => {
                    has_memory_model |= code == Code::MemoryModel;
                    self.declaration(instruction).map_err(|error| error.at(offset))?;
                }
            }
        }
        if !has_memory_model {
            return Err(Error::invalid("the module is truncated or incomplete: it has no OpMemoryModel"));
        }
        // These stand first but refer to what follows.
        for &offset in &offsets[..header] {
            let instruction = self.at(offset);
            match instruction.code() {
                Code::EntryPoint => self.entry_point(instruction),
                Code::ExecutionMode | Code::ExecutionModeId => self.execution_mode(instruction),
                _ => continue,
            }
            .map_err(|error| error.at(offset))?;
        }
        if self.module.entry_points.is_empty() && !self.module.declared_capabilities.contains(&Capability::Linkage) {
            return Err(Error::invalid(
                "the module is truncated or incomplete: it has no OpEntryPoint and is not a library",
            ));
        }
        self.index.declarations = offsets;
        self.resolve_lists()
    }

    fn declaration(&mut self, instruction: RawInstruction<'_>) -> Result<(), Error> {
        let (code, words) = (instruction.code(), instruction.operand_words());
        match code {
            Code::Capability => self.capability(Capability(fixed::<1>(instruction)?[0]))?,
            Code::Extension => {
                let name = self.text(words)?;
                self.module.declared_extensions.push(name);
            }
            Code::ExtInstImport => {
                let name = self.text(&words[1..])?;
                self.index.slots.get_mut(words[0]).entity =
                    Entity::Set(ExtSet::from_name(self.module.string(name)), name);
            }
            Code::String => {
                let text = self.text(&words[1..])?;
                self.bind(words[0], Operand::String(text), Type::VOID);
            }
            Code::MemoryModel => self.module.memory_model = MemoryModel(fixed::<2>(instruction)?[1]),
            Code::Source | Code::SourceContinued | Code::SourceExtension | Code::ModuleProcessed
                if !self.debug_info => {}
            Code::Source
            | Code::SourceContinued
            | Code::SourceExtension
            | Code::ModuleProcessed
            | Code::SamplerImageAddressingModeNV => {
                let operands = self.read_list(instruction, 0)?;
                self.module.preamble.push((code, operands));
            }
            Code::TypeForwardPointer => self.forward_pointer(instruction)?,
            Code::Variable | Code::UntypedVariableKHR => self.global(instruction)?,
            Code::Function => self.function_declaration(instruction)?,
            Code::ExtInst | Code::ExtInstWithForwardRefsKHR if self.is_dropped(instruction, false)? => {
                self.index.slots.get_mut(words[1]).entity = Entity::Dropped;
            }
            _ if (Code::TypeVoid..=Code::TypeFunction).contains(&code) => self.type_declaration(instruction)?,
            _ if code.has_result_type() => self.constant_declaration(instruction)?,
            _ if code.is_type() => self.type_declaration(instruction)?,
            _ => return Err(misplaced(code)),
        }
        Ok(())
    }

    fn capability(&mut self, capability: Capability) -> Result<(), Error> {
        if matches!(capability, Capability::Kernel | Capability::Addresses | Capability::GraphARM)
            || capability != Capability::Shader && capability.implied().contains(Capability::Kernel)
        {
            return Err(Error::unsupported(format!(
                "capability {capability}: only shaders can be translated, not OpenCL kernels or graphs"
            ))
            .with_help("the word-level commands take any module"));
        }
        self.module.declared_capabilities.push(capability);
        Ok(())
    }

    pub(super) fn constant_declaration(&mut self, instruction: RawInstruction<'_>) -> Result<(), Error> {
        let [ty, id] = fixed(instruction)?;
        let ty = self.ty(ty)?;
        let (name, decorations) = (self.name(id)?, self.decorations_of(id)?);
        let constant = match (instruction.code(), instruction.operand_words(), self.module.summary(ty), decorations) {
            (Code::Constant, &[_, _, word], Summary { lanes: 1, bits: 32, .. }, Decorations::NONE) => {
                self.module.find_or_add_constant(ty, ConstantKind::Scalar(word.into()))
            }
            _ => self.other_constant(instruction, ty, decorations)?,
        };
        let data = &mut self.module.constants[constant];
        data.name = if data.name == Symbol::EMPTY { name } else { data.name };
        (data.decorations, data.offset) = (decorations, instruction.offset() as u32);
        self.bind(id, constant, ty);
        Ok(())
    }

    #[inline(never)]
    fn other_constant(
        &mut self,
        instruction: RawInstruction<'_>,
        ty: Type,
        decorations: Decorations,
    ) -> Result<Constant, Error> {
        let mut kind = self.constant_kind(instruction, ty)?;
        self.module.check_constant(ty, kind)?;
        if kind == ConstantKind::Null {
            let zero = self.module.zero(ty);
            kind = self.module.constants[zero].kind;
        }
        let has_identity = matches!(kind, ConstantKind::Specializable(_) | ConstantKind::Instruction(..));
        Ok(if has_identity || decorations != Decorations::NONE {
            self.module.add_constant(ty, kind)
        } else {
            self.module.intern_constant(ty, kind)
        })
    }

    fn constant_kind(&mut self, instruction: RawInstruction<'_>, ty: Type) -> Result<ConstantKind, Error> {
        let code = instruction.code();
        let bits = match (code, &instruction.operand_words()[2..], self.module.bits(ty)) {
            (Code::ConstantTrue | Code::SpecConstantTrue, [], _) if ty == Type::BOOL => Some(1),
            (Code::ConstantFalse | Code::SpecConstantFalse, [], _) if ty == Type::BOOL => Some(0),
            (Code::Constant | Code::SpecConstant, &[word], Some(..=32)) => {
                Some(u64::from(word) & self.module.value_mask(ty))
            }
            (Code::Constant | Code::SpecConstant, &[low, high], Some(64)) => {
                Some(u64::from(low) | u64::from(high) << 32)
            }
            _ => None,
        };
        let bits = || {
            bits.ok_or_else(|| {
                Error::invalid(format!("wrong type: {code} does not hold one {}", self.module.type_name(ty)))
            })
        };
        Ok(match code {
            Code::ConstantTrue | Code::ConstantFalse | Code::Constant => ConstantKind::Scalar(bits()?),
            Code::SpecConstantTrue | Code::SpecConstantFalse | Code::SpecConstant => {
                ConstantKind::Specializable(bits()?)
            }
            Code::ConstantNull => ConstantKind::Null,
            Code::Undef => ConstantKind::Undefined,
            Code::ConstantComposite | Code::SpecConstantComposite => {
                self.read_known_operands(instruction, 2)?;
                ConstantKind::Composite(self.module.intern_list(&self.operands))
            }
            Code::SpecConstantOp => {
                self.read_known_operands(instruction, 3)?;
                ConstantKind::Operation(
                    Code::from_word(instruction.words()[3]),
                    self.module.intern_list(&self.operands),
                )
            }
            Code::ExtInst | Code::ExtInstWithForwardRefsKHR => {
                ConstantKind::Instruction(code, self.read_list(instruction, 2)?)
            }
            _ if code == Code::PoisonKHR || code.name().is_some_and(|name| name.contains("Constant")) => {
                self.read_known_operands(instruction, 2)?;
                // Whether it is specialized follows from its operand.
                let code = if code == Code::SpecConstantCompositeReplicateEXT {
                    Code::ConstantCompositeReplicateEXT
                } else {
                    code
                };
                ConstantKind::Instruction(code, self.module.add_list(&self.operands))
            }
            _ => return Err(misplaced(code)),
        })
    }

    fn global(&mut self, instruction: RawInstruction<'_>) -> Result<(), Error> {
        let [ty, id, class] = fixed(instruction)?;
        let mut data = GlobalData::new(self.name(id)?, self.ty(ty)?);
        (data.decorations, data.offset) = (self.decorations_of(id)?, instruction.offset() as u32);
        // The class is checked against that of the type.
        if instruction.operand_words().len() > 3 {
            self.read_known_operands(instruction, 3)?;
            let mut operands = self.operands.iter().copied().peekable();
            if let Some(Operand::Type(contents)) = operands.next_if(|_| instruction.code() == Code::UntypedVariableKHR)
            {
                data.untyped_contents = Some(contents);
            }
            data.initializer = operands.next();
        }
        self.module.check_global(&data)?;
        if self.module.storage_class(data.ty).map(|class| class.0) != Some(class) {
            return Err(Error::invalid("wrong type: a variable's storage class must be that of its pointer type"));
        }
        let global = self.module.add_global(data);
        self.bind(id, global, data.ty);
        Ok(())
    }

    fn function_declaration(&mut self, instruction: RawInstruction<'_>) -> Result<(), Error> {
        let [result, id, control, signature] = fixed(instruction)?;
        let slot = *self.index.slots.get(signature);
        if slot.entity != Entity::FunctionType {
            return Err(self.misuse(signature, "a function type"));
        }
        let signature = &self.at(slot.offset).operand_words()[1..];
        self.budget.spend(signature.len(), "reading function types")?;
        let mut function = Function::new(self.name(id)?, &[], self.ty(result)?);
        if function.result != self.ty(signature[0])? {
            return Err(Error::invalid("wrong type: a function's result type must be that of its function type"));
        }
        for &parameter in &signature[1..] {
            function.parameters.push(self.ty(parameter)?);
            self.module.check_storable(self.ty(parameter)?)?;
        }
        function.control = FunctionControl(control);
        (function.decorations, function.offset) = (self.decorations_of(id)?, instruction.offset() as u32);
        let function = self.module.functions.push(function);
        self.bind(id, Operand::Function(function), Type::VOID);
        Ok(())
    }

    fn function(&mut self, id: u32) -> Result<Func, Error> {
        match self.operand(id) {
            Ok(Operand::Function(function)) => Ok(function),
            _ => Err(self.misuse(id, "a function")),
        }
    }

    fn entry_point(&mut self, instruction: RawInstruction<'_>) -> Result<(), Error> {
        let [stage, function] = fixed(instruction)?;
        let (stage, function) = (ExecutionModel(stage), self.function(function)?);
        let rest = &instruction.operand_words()[2..];
        let name = self.text(rest)?;
        let ids = LiteralString::split(rest).map_or(&[][..], |(_, ids)| ids);
        let mut interface = Vec::with_capacity(ids.len() + SPARE_INTERFACE);
        for &id in ids {
            let Ok(Operand::Global(global)) = self.operand(id) else {
                return Err(self.misuse(id, "a global variable"));
            };
            interface.push(global);
        }
        let signature = &self.module.functions[function];
        if stage.entry().is_none() {
            return Err(Error::invalid(format!("unknown execution model {stage}")));
        }
        if signature.result != Type::VOID || !signature.parameters.is_empty() {
            return Err(Error::invalid("wrong type: an entry point must take and return nothing"));
        }
        self.module.entry_points.push(EntryPoint {
            name,
            stage,
            function,
            interface,
            offset: instruction.offset() as u32,
        });
        Ok(())
    }

    fn execution_mode(&mut self, instruction: RawInstruction<'_>) -> Result<(), Error> {
        let [function, mode] = fixed(instruction)?;
        let function = self.function(function)?;
        // Every fragment shader has this one, which needs no look at the grammar.
        let is_usual = instruction.operand_words()[1..] == [ExecutionMode::OriginUpperLeft.0];
        let operands = if is_usual { List::EMPTY } else { self.read_list(instruction, 2)? };
        self.module.functions[function].modes.push((ExecutionMode(mode), operands));
        Ok(())
    }
}

fn misplaced(code: Code) -> Error {
    match code.name() {
        Some(name) if ["AMDX", "INTEL"].iter().any(|vendor| name.ends_with(vendor)) => {
            Error::unsupported(format!("{name} outside a function cannot be translated"))
        }
        Some(name) => Error::invalid(format!("{name} cannot stand outside a function")),
        None => Error::invalid(format!("unknown {code}")),
    }
}
