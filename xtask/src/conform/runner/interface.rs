//! The runner's own view of a module. It rests on the reader alone, so that a fault in the IR cannot hide itself.

use std::collections::{BTreeMap, BTreeSet};

use spirula::binary::{Binary, Constants, LiteralString, Module, RawInstruction, Section};
use spirula::grammar::{Code, Decoration, ExecutionModel, OperandKind, StorageClass};

use super::data::Number;
use crate::conform::suite::{Fault, Verdict, miss};
use crate::conform::worker::job::Stage;

pub(super) fn unsupported(what: impl std::fmt::Display) -> Fault {
    miss("unsupported", what)
}

pub(super) struct EntryPoint<'a> {
    pub(super) stage: Stage,
    model: ExecutionModel,
    pub(super) name: String,
    pub(super) variables: &'a [u32],
}

/// The vertex, fragment and compute entry points.
pub(super) fn entry_points<'a>(binary: &'a Binary<'_>) -> impl Iterator<Item = EntryPoint<'a>> {
    let header = binary.instructions().take_while(|instruction| instruction.code() != Code::Function);
    header.filter(|instruction| instruction.code() == Code::EntryPoint).filter_map(|instruction| {
        let [model, _, rest @ ..] = instruction.operand_words() else { return None };
        let stage = match ExecutionModel(*model) {
            ExecutionModel::Vertex => Stage::Vertex,
            ExecutionModel::Fragment => Stage::Fragment,
            ExecutionModel::GLCompute => Stage::Compute,
            _ => return None,
        };
        let (name, variables) = LiteralString::split(rest)?;
        Some(EntryPoint { stage, model: ExecutionModel(*model), name: name.to_string(), variables })
    })
}

/// The module's first vertex, fragment or compute entry point: its stage, and its name as `--entry` takes it.
pub(crate) fn entry_point(module: &[u8]) -> Option<(Stage, String)> {
    let binary = Binary::from_bytes(module).ok()?;
    let EntryPoint { stage, name, model, .. } = entry_points(&binary).next()?;
    Some((stage, format!("{name}:{}", model.to_string().to_lowercase())))
}

pub(super) fn has_specialization(binary: &Binary<'_>) -> bool {
    binary.instructions().any(|it| it.code() == Code::Decorate && it.words().get(2) == Some(&Decoration::SpecId.0))
}

/// A global variable.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub(super) id: u32,
    pub(super) class: StorageClass,
    /// The type of what it holds.
    pub(super) ty: u32,
    pub(super) initialized: bool,
}

/// A valid module, so an id that is looked up exists and has the operands of its kind.
pub(super) struct Interface<'a> {
    pub(super) module: &'a Module<'a>,
    constants: Constants<'a>,
    /// The ids that some function refers to.
    used: BTreeSet<u32>,
}

impl<'a> Interface<'a> {
    pub(super) fn new(module: &'a Module<'a>, specialization: &[(u32, u32)]) -> Self {
        let given = |spec_id| specialization.iter().find(|given| given.0 == spec_id).map(|given| u64::from(given.1));
        let mut used = BTreeSet::new();
        for instruction in module.section(Section::Functions) {
            used.extend(id_operands(module, instruction));
        }
        Self { module, constants: Constants::new(module, given), used }
    }

    /// The opcode that defines `id`, and the words after that id.
    pub(super) fn definition(&self, id: u32) -> (Code, &'a [u32]) {
        let instruction = self.module.definition(id).expect("a valid module defines its ids");
        (instruction.code(), &instruction.words()[2 + usize::from(instruction.code().has_result_type())..])
    }

    pub(super) fn number(&self, ty: u32) -> Option<Number> {
        match self.definition(ty) {
            (Code::TypeFloat, &[bits]) => Some(Number::Float(bits as usize / 8)),
            (Code::TypeInt, &[bits, 1]) => Some(Number::Signed(bits as usize / 8)),
            // Floats in other encodings are compared exactly.
            (Code::TypeInt | Code::TypeFloat, &[bits, _]) => Some(Number::Unsigned(bits as usize / 8)),
            _ => None,
        }
    }

    pub(super) fn integer(&self, constant: u32) -> Option<u64> {
        self.constants.scalar(constant).map(|scalar| scalar.bits())
    }

    pub(super) fn length(&self, constant: u32) -> Verdict<usize> {
        let length = self.integer(constant).filter(|&length| length > 0);
        length.map(|length| length as usize).ok_or_else(|| unsupported("an array of no known length"))
    }

    /// The first parameter of a decoration on `id`.
    pub(super) fn decoration(&self, id: u32, decoration: Decoration) -> Option<u32> {
        self.module.decoration(id, decoration)?.first().copied()
    }

    pub(super) fn member_decoration(&self, ty: u32, member: u32, decoration: Decoration) -> Option<u32> {
        self.module.member_decoration(ty, member, decoration)?.first().copied()
    }

    /// The global variables that a function refers to, or that have an initializer.
    pub(super) fn variables(&self) -> impl Iterator<Item = Variable> {
        let variable = |instruction: RawInstruction<'_>| {
            let (id, class, ty, rest) = match (instruction.code(), instruction.operand_words()) {
                (Code::Variable, &[pointer, id, class, ref rest @ ..]) => {
                    (id, class, self.definition(pointer).1[1], rest)
                }
                (Code::UntypedVariableKHR, &[_, id, class, ty, ref rest @ ..]) => (id, class, ty, rest),
                _ => return None,
            };
            Some(Variable { id, class: StorageClass(class), ty, initialized: !rest.is_empty() })
        };
        self.module
            .section(Section::Globals)
            .filter_map(variable)
            .filter(|it| it.initialized || self.used.contains(&it.id))
    }

    pub(super) fn discards(&self) -> bool {
        let ends = [Code::Kill, Code::TerminateInvocation, Code::DemoteToHelperInvocation];
        self.module.section(Section::Functions).any(|instruction| ends.contains(&instruction.code()))
    }

    /// Whether a function may reach this member of a struct variable.
    pub(super) fn uses_member(&self, variable: Variable, member: u32) -> bool {
        let reaches = |instruction: RawInstruction<'_>| match (instruction.code(), instruction.operand_words()) {
            (Code::AccessChain | Code::InBoundsAccessChain, &[_, _, base, index, ..]) => {
                base == variable.id && self.integer(index) == Some(member.into())
            }
            (Code::Store | Code::CopyMemory, &[target, ..]) => target == variable.id,
            _ => false,
        };
        variable.initialized || self.module.section(Section::Functions).any(reaches)
    }

    /// The ids from which an image or a sampler flows into a depth comparison, its variable among them.
    pub(super) fn depth_compared(&self) -> BTreeSet<u32> {
        let (mut sources, mut pending) = (BTreeMap::<u32, Vec<u32>>::new(), Vec::new());
        let mut flows = |to: u32, from: &[u32]| sources.entry(to).or_default().extend(from);
        for instruction in self.module.section(Section::Functions) {
            match (instruction.code(), instruction.operand_words()) {
                (Code::Load | Code::AccessChain | Code::InBoundsAccessChain, &[_, to, from, ..])
                | (Code::CopyObject | Code::Image | Code::CompositeExtract, &[_, to, from, ..])
                | (Code::Store, &[to, from, ..]) => flows(to, &[from]),
                (Code::SampledImage, &[_, to, image, sampler]) => flows(to, &[image, sampler]),
                (Code::FunctionCall, &[_, _, callee, ref arguments @ ..]) => {
                    let parameters = self.module.function(callee).into_iter().flat_map(|callee| callee.parameters());
                    parameters.zip(arguments).for_each(|(parameter, &from)| flows(parameter.words()[2], &[from]));
                }
                (code, &[_, _, image, ..]) if code.name().is_some_and(|name| name.contains("Dref")) => {
                    pending.push(image);
                }
                _ => {}
            }
        }
        let mut compared = BTreeSet::new();
        while let Some(id) = pending.pop() {
            compared.insert(id);
            pending.extend(sources.remove(&id).unwrap_or_default());
        }
        compared
    }
}

fn id_operands(module: &Module<'_>, instruction: RawInstruction<'_>) -> Vec<u32> {
    let mut ids = Vec::new();
    let visited = instruction.for_each_operand(module, |operand| {
        ids.extend(operand.words.first().filter(|_| operand.kind == OperandKind::IdRef));
    });
    // Any word of an instruction that is newer than the grammar may be an id.
    visited.map_or_else(|_| instruction.operand_words().to_vec(), |()| ids)
}
