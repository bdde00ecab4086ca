//! `NonSemantic.Graph.DebugInfo`.

use spirula_grammar::{Code, ExtSet, GraphDebugInfo as G};

use super::{X, Y, Z, is_number, is_string, operand_must, refers_to, returns_void};
use crate::fault::Check;
use crate::module::{Derived, Inst, Module};

pub(super) fn check(inst: Inst<'_>) -> Check {
    returns_void(inst)?;
    let subject = inst.operand(X);
    match G(inst.arg(1)) {
        G::DebugGraph => refers_to(inst, X, subject.code() == Code::GraphARM, "an OpGraphARM")?,
        G::DebugOperation => {
            let is_ours = subject.import().is_some_and(|import| import.set == Some(ExtSet::GraphDebugInfo));
            refers_to(inst, X, is_ours && G(subject.arg(1)) == G::DebugGraph, "a DebugGraph")?;
            let rule = "extended.operand-count";
            ensure!(inst.args().len() > Z, inst, rule, "DebugOperation must name at least one instruction");
            for index in Z..inst.args().len() {
                refers_to(inst, index, is_in_graph(inst.operand(index)), "an instruction of a graph")?;
            }
        }
        G::DebugTensor if inst.args().len() > Z => {
            let ty = subject.ty();
            let is_composite = ty.element().code() == Code::TypeTensorARM || ty.is_struct();
            operand_must(inst, X, is_composite, "be a composite of tensors, since there is an index")?;
            is_number(inst, Z)?;
        }
        G::DebugTensor => {
            operand_must(inst, X, subject.ty().code() == Code::TypeTensorARM, "be a tensor, since there is no index")?;
        }
        _ => return Ok(()),
    }
    is_string(inst, Y)
}

/// Graphs come last in a module, after its declarations.
fn is_in_graph(inst: Inst<'_>) -> bool {
    inst.offset() >= inst.module.derived::<FirstGraph>().0
}

struct FirstGraph(u32);

impl Derived for FirstGraph {
    fn derive(module: &Module<'_>) -> Self {
        Self(module.instructions().find(|inst| inst.code() == Code::GraphARM).map_or(u32::MAX, Inst::offset))
    }
}
