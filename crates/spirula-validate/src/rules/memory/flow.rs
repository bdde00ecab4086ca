//! What a variable pointer may point to. Facts about pointers spread along the ways that they are passed on.

use rustc_hash::FxHashMap;
use spirula_grammar::{Capability, Code};

use super::chains::Chain;
use super::contents::{Contents, is_block_array};
use super::logical;
use super::origins::{base, origin};
use crate::fault::Check;
use crate::module::{Inst, Module, Use};
use crate::report::Report;

/// Where a pointer can be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Node {
    Value(u32),
    /// Somewhere in this variable.
    StoredIn(u32),
    ReturnedBy(u32),
}

/// The variables that a pointer can point into.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Targets {
    #[default]
    None,
    One(u32),
    Several,
}

/// What can be true of a pointer. Each fact only grows, so a node is visited a bounded number of times.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Facts {
    is_variable: bool,
    is_inside_matrix: bool,

    has_block_array: bool,
    targets: Targets,
}

impl Facts {
    /// What an instruction itself says of the pointer that it makes.
    fn own(inst: Inst<'_>) -> Self {
        let (code, mut is_inside_matrix) = (inst.code(), false);
        let (chain, mut pointee) = (Chain::of(code), inst.data_type());
        if let Some(chain) = chain
            && let Ok(reached) = chain.walk(inst, |ty| is_inside_matrix |= ty.is_matrix())
        {
            is_inside_matrix |= reached.is_matrix();
            if chain.has_indices(inst) {
                pointee = reached;
            }
        }
        let is_variable = chain.is_some_and(|chain| chain.has_element)
            || matches!(code, Code::Select | Code::Phi | Code::FunctionCall | Code::Load | Code::ConstantNull);
        let targets = if inst.is_variable() { Targets::One(inst.id()) } else { Targets::None };
        Self { is_variable, is_inside_matrix, targets, has_block_array: is_block_array(pointee) }
    }

    fn or(self, other: Self) -> Self {
        Self {
            is_variable: self.is_variable | other.is_variable,
            is_inside_matrix: self.is_inside_matrix | other.is_inside_matrix,

            has_block_array: self.has_block_array | other.has_block_array,
            targets: match (self.targets, other.targets) {
                (Targets::None, targets) | (targets, Targets::None) => targets,
                (one, other) if one == other => one,
                _ => Targets::Several,
            },
        }
    }
}

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    if !logical::applies(module) || !module.has(Capability::VariablePointersStorageBuffer) {
        return;
    }
    let pointers: Vec<_> = module.instructions().filter(|&inst| is_pointer(inst)).collect();
    let mut facts = pointers.iter().map(|&inst| (Node::Value(inst.id()), Facts::own(inst))).collect();
    spread(module, &pointers, &mut facts);
    for inst in pointers {
        let facts = facts[&Node::Value(inst.id())];
        if facts.is_variable && !report.note(variable_pointer(inst, facts)) && report.is_full() {
            return;
        }
    }
}

fn is_pointer(inst: Inst<'_>) -> bool {
    logical::is_logical(inst.ty()) && inst.code() != Code::Function
}

/// Each step that a pointer can take, sorted by where it starts.
fn edges(module: &Module<'_>) -> Vec<(Node, Node)> {
    let mut edges = Vec::new();
    let value = |inst: Inst<'_>| is_pointer(inst).then(|| Node::Value(inst.id()));
    for inst in module.instructions() {
        let mut add = |from: Option<Node>, to: Option<Node>| edges.extend(from.zip(to));
        let memory = || Some(Node::StoredIn(origin(inst.operand(0)).id()));
        match inst.code() {
            Code::Select | Code::Phi => inst.operands_from(0).for_each(|operand| add(value(operand), value(inst))),
            Code::Load => add(memory(), value(inst)),
            Code::Store => add(value(inst.operand(1)), memory()),
            Code::Variable => add(value(inst.operand(1)), Some(Node::StoredIn(inst.id()))),
            Code::ReturnValue => add(value(inst.operand(0)), inst.function().map(|it| Node::ReturnedBy(it.id))),
            Code::FunctionCall => {
                add(Some(Node::ReturnedBy(inst.arg(0))), value(inst));
                let after = std::iter::successors(Some(inst.operand(0).next()), |it| Some(it.next()));
                let parameters = after.take_while(|it| it.code() == Code::FunctionParameter);
                inst.operands_from(1).zip(parameters).for_each(|(from, to)| add(value(from), value(to)));
            }
            _ => add(base(inst).and_then(value), value(inst)),
        }
    }
    edges.sort_unstable();
    edges
}

fn spread(module: &Module<'_>, pointers: &[Inst<'_>], facts: &mut FxHashMap<Node, Facts>) {
    let edges = edges(module);
    let mut pending: Vec<_> = pointers.iter().map(|inst| Node::Value(inst.id())).collect();
    while let Some(from) = pending.pop() {
        let known = facts[&from];
        for &(_, to) in edges[edges.partition_point(|edge| edge.0 < from)..].iter().take_while(|edge| edge.0 == from) {
            // An access chain says for itself what type it reaches.
            let is_chain = matches!(to, Node::Value(id) if Chain::of(module.def(id).code()).is_some());
            let passed = if is_chain { Facts { has_block_array: false, ..known } } else { known };
            let facts = facts.entry(to).or_default();
            if std::mem::replace(facts, facts.or(passed)) != *facts {
                pending.push(to);
            }
        }
    }
}

fn variable_pointer(inst: Inst<'_>, facts: Facts) -> Check {
    const RULE: &str = "pointer.variable-target";
    ensure!(!facts.has_block_array, inst, RULE, "the variable pointer {inst} cannot point to an array of blocks");
    let has_matrix = |ty| Contents::of(ty).has(Contents::MATRIX);
    ensure!(
        !has_matrix(inst.ty().pointee()),
        inst,
        RULE,
        "the variable pointer {inst} cannot point to what is or holds a matrix"
    );
    ensure!(!facts.is_inside_matrix, inst, RULE, "the variable pointer {inst} cannot point into a matrix");
    ensure!(
        facts.targets != Targets::Several
            || !matches!(inst.code(), Code::Select | Code::Phi)
            || inst.module.has(Capability::VariablePointers),
        inst,
        "pointer.variable-buffers",
        "{inst} chooses between different variables, which needs the VariablePointers capability"
    );
    inst.uses().try_for_each(|Use { user, arg }| {
        let accessed = match (user.code(), arg) {
            (Code::ArrayLength | Code::UntypedArrayLengthKHR, _) => {
                fail!(user, "pointer.array-length", "{} cannot take the variable pointer {inst}", user.name())
            }
            (Code::Load, _) => user.ty(),
            (Code::Store, Some(0)) => user.operand_type(1),
            _ => return Ok(()),
        };
        ensure!(!has_matrix(accessed), user, RULE, "no matrix can be accessed through the variable pointer {inst}");
        Ok(())
    })
}
