//! Only from SPIR-V 1.6 on does the `HelperInvocation` built-in follow a demotion. Before, an instruction tells.

use spirula_grammar::{BuiltIn, Code};

use super::for_each_body;
use crate::{Body, Error, Module, Operand};

pub(super) fn replace_built_in(module: &mut Module) -> Result<(), Error> {
    let demotes = |body: &Body| body.order.iter().any(|&it| body[it].op.code() == Code::DemoteToHelperInvocation);
    if !module.functions.values().any(|function| demotes(&function.body)) {
        return Ok(());
    }
    for_each_body(module, |module, body| {
        for position in 0..body.order.len() {
            let local = body.order[position];
            if let (Code::Load, Some(&Operand::Global(global))) = (body[local].op.code(), body.operands(local).first())
                && module.built_in(module.globals[global].decorations) == Some(BuiltIn::HelperInvocation)
            {
                body.replace(local, Code::IsHelperInvocationEXT, &[]);
            }
        }
        Ok(())
    })
}
