//! Names each variable where it is declared, so that a name is free again once its block ends.

use spirula_ir::{Body, Func, Local, Module};

use super::{Plan, Statement};
use crate::names::{Name, Names};

impl Plan {
    pub(super) fn name_variables(&mut self, module: &Module, function: Func, body: &Body, names: &mut Names) {
        let mut scopes = smallvec::SmallVec::<[usize; 16]>::from_slice(&[names.mark()]);
        let mut anonymous = 0;
        let infos = &mut self.infos;
        let mut name = |variable: Local, names: &mut Names| {
            let name = names.claim_symbol(module, body.notes(variable).name, Name::Made(None, anonymous + 1));
            anonymous += u32::from(matches!(name, Name::Made(..)));
            infos[variable.index()].name = name;
        };
        for &parameter in &body.order[..module.functions[function].parameters.len()] {
            name(parameter, names);
        }
        for statement in &self.statements {
            match *statement {
                Statement::Declare { variable, .. } | Statement::Define(variable) => name(variable, names),
                Statement::If(..) | Statement::Switch(_) | Statement::Case { .. } | Statement::Do(_) => {
                    scopes.push(names.mark())
                }
                Statement::Loop(index) => {
                    scopes.push(names.mark());
                    if let Some(Statement::Declare { variable, .. }) = self.loops[index as usize].start {
                        name(variable, names);
                    }
                }
                Statement::Else | Statement::ElseIf(_) => names.release(scopes[scopes.len() - 1]),
                Statement::End | Statement::While(_) => scopes.pop().into_iter().for_each(|mark| names.release(mark)),
                _ => {}
            }
        }
        names.release(scopes[0]);
    }
}
