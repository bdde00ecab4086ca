//! Graphs of tensor operations: their types, constants, entry points, inputs and outputs.

use rustc_hash::FxHashSet;
use spirula_grammar::{Capability, Code, StorageClass};

use super::InstRule;
use super::operands::INT32;
use crate::fault::{Check, Place};
use crate::module::{Inst, Module, Type};
use crate::report::Report;

const TYPE: &str = "graph.type";
const INDEX: &str = "graph.index";

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::TypeGraphARM => graph_type,
        Code::GraphARM => |inst| result(inst, Code::TypeGraphARM),
        Code::GraphConstantARM => |inst| result(inst, Code::TypeTensorARM),
        Code::GraphEntryPointARM => entry_point,
        _ => return None,
    })
}

fn result(inst: Inst<'_>, sort: Code) -> Check {
    let ty = inst.ty();
    ensure!(ty.code() == sort, inst, TYPE, "the result type of {} must be an {sort}, but is {ty}", inst.name());
    Ok(())
}

fn graph_type(inst: Inst<'_>) -> Check {
    let (inputs, count) = (inst.arg(0), inst.args_from(1).len());
    ensure!(count > inputs as usize, inst, TYPE, "{inst} must list its {inputs} inputs and at least one output");
    for operand in inst.operands_from(1) {
        let ty = inst.module.ty(operand.id());
        let tensor = if ty.is_array() { ty.element() } else { ty };
        ensure!(tensor.code() == Code::TypeTensorARM, inst, TYPE, "{operand} must be a tensor type or an array of one");
    }
    Ok(())
}

fn entry_point(inst: Inst<'_>) -> Check {
    const RULE: &str = "graph.interface";
    let (module, graph) = (inst.module, inst.operand(0));
    ensure!(graph.code() == Code::GraphARM, inst, "graph.entry-point", "{graph} is not a graph");
    let (variables, types) = (inst.string(1).1, graph.ty().inst().args_from(1));
    let count = types.len();
    ensure!(
        variables.len() == count,
        inst,
        RULE,
        "{graph} needs a variable for each of its {count} inputs and outputs"
    );
    for (&variable, &ty) in variables.iter().zip(types) {
        let (variable, ty) = (module.def(variable), module.ty(ty));
        let is_resource = variable.storage_class() == Some(StorageClass::UniformConstant);
        ensure!(is_resource, inst, RULE, "{variable} must be a variable in UniformConstant");
        ensure!(variable.data_type() == ty, inst, RULE, "{variable} must hold {ty}, as the graph's type says");
    }
    Ok(())
}

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    if !module.has(Capability::GraphARM) {
        return;
    }
    if !module.has_opcode(Code::GraphEntryPointARM) {
        report.add(fault!(Place::MODULE, "graph.entry-point", "the GraphARM capability needs an OpGraphEntryPointARM"));
    }
    let mut seen = Seen::default();
    let mut graph = module.def(0);
    for inst in module.instructions() {
        if inst.code() == Code::GraphARM {
            graph = inst;
        }
        if !report.note(seen.add(inst, graph)) && report.is_full() {
            return;
        }
    }
}

/// What must be unique.
#[derive(Default)]
struct Seen {
    constants: FxHashSet<u32>,
    names: FxHashSet<String>,
    /// The graph, the opcode, the index and any element of each input and output.
    ports: FxHashSet<(u32, Code, u64, Option<u64>)>,
}

impl Seen {
    fn add(&mut self, inst: Inst<'_>, graph: Inst<'_>) -> Check {
        const RULE: &str = "graph.duplicate";
        match inst.code() {
            Code::GraphConstantARM => {
                ensure!(self.constants.insert(inst.arg(0)), inst, RULE, "another constant has the id {}", inst.arg(0));
            }
            Code::GraphEntryPointARM => {
                let is_new = self.names.insert(inst.string(1).0.into_owned());
                ensure!(is_new, inst, RULE, "another graph entry point has this name");
            }
            code @ (Code::GraphInputARM | Code::GraphSetOutputARM) => {
                let Some((index, element)) = port(inst, graph)? else { return Ok(()) };
                let key = |element| (graph.id(), code, index, element);
                // spirv-val lets the whole follow an element, but not the reverse.
                let is_new = !self.ports.contains(&key(None)) && self.ports.insert(key(element));
                ensure!(is_new, inst, RULE, "an earlier {code} in {graph} covers the same part of number {index}");
            }
            _ => {}
        }
        Ok(())
    }
}

/// Checks an input or an output against the graph's type, and gives its index and element if they are known.
fn port(inst: Inst<'_>, graph: Inst<'_>) -> Check<Option<(u64, Option<u64>)>> {
    let signature = graph.ty().inst();
    let types = signature.args_from(1);
    let (inputs, outputs) = types.split_at(types.len().min(signature.arg(0) as usize));
    let (first, types, actual, vuid) = match inst.code() {
        Code::GraphInputARM => (0, inputs, inst.ty(), "StandaloneSpirv-OpGraphInputARM-09931"),
        _ => (1, outputs, inst.operand_type(0), "StandaloneSpirv-OpGraphSetOutputARM-09932"),
    };
    for index in (first..inst.args().len()).take(2) {
        inst.operand_is(index, INT32, INDEX)?;
        let operand = inst.operand(index);
        ensure!(operand.is_constant() || !inst.module.is_vulkan(), inst, (INDEX, vuid), "{operand} must be a constant");
    }
    let (Some(index), element) = (inst.operand(first).int_value(), inst.operand(first + 1)) else { return Ok(None) };
    let Some(&id) = types.get(index as usize) else {
        fail!(inst, INDEX, "{graph} has {} of these, so none is number {index}", types.len());
    };
    let ty = element_type(inst, inst.module.ty(id), element)?;
    ensure!(actual == ty, inst, TYPE, "the graph's type calls for {ty} here, not {actual}");
    Ok((!element.exists() || element.int_value().is_some()).then(|| (index, element.int_value())))
}

fn element_type<'a>(inst: Inst<'a>, ty: Type<'a>, element: Inst<'a>) -> Check<Type<'a>> {
    if !element.exists() {
        return Ok(ty);
    }
    ensure!(ty.is_array(), inst, INDEX, "{ty} is not an array, so it has no element {element}");
    let is_inside = element.int_value().zip(ty.array_length()).is_none_or(|(element, length)| element < length);
    ensure!(is_inside, inst, INDEX, "the element {element} is past the end of {ty}");
    Ok(ty.element())
}
