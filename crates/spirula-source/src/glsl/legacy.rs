//! What ESSL 1.00 spells in a way of its own.

use rustc_hash::FxHashMap;
use spirula_grammar::{Decoration, ExecutionModel, StorageClass};
use spirula_ir::{Global, Local, Op, Type};

use super::Printer;
use super::features as f;
use crate::bindings;
use crate::names::Name;
use crate::plan::Statement;
use crate::print::prelude::*;
use crate::print::{INT, Precedence};

/// A switch is written as a loop that runs once, so that `break` leaves it, with an `if` for each case.
#[derive(Default)]
pub(super) struct Switch {
    labels: Vec<u64>,
    falls_through: bool,
}

/// Those of the current function.
pub(super) type Switches = FxHashMap<Local, Switch>;

fn made(letter: u8, switch: Local) -> Name {
    Name::Made(Some(letter), switch.index() as u32)
}

impl Printer<'_> {
    pub(super) fn is_legacy_color(&self, global: Global) -> bool {
        self.profile.is_legacy()
            && self.entry.stage == ExecutionModel::Fragment
            && self.module.global_class(global) == StorageClass::Output
    }

    /// The built-in that stands for a color output.
    pub(super) fn legacy_color(&mut self, global: Global) {
        let module = self.module;
        let is_beyond_first =
            |&it: &Global| module.global_class(it) == StorageClass::Output && bindings::location(module, it) > Some(0);
        if *self.state.symbols.has_draw_buffers.get_or_insert_with(|| self.entry.interface.iter().any(is_beyond_first))
        {
            self.require(f::DRAW_BUFFERS);
            self.put(&format!("gl_FragData[{}]", bindings::location(module, global).unwrap_or(0)));
        } else {
            self.put("gl_FragColor");
        }
        let number = |kind| module.decoration_number(module.globals[global].decorations, kind).unwrap_or(0);
        self.require_if(module.component_type(module.contents(global)) != Type::F32, f::FLAT);
        self.require_if(number(Decoration::Index) > 0, f::DUAL_SOURCE);
        self.require_if(number(Decoration::Component) > 0, f::COMPONENTS);
    }

    /// As [`legacy_color`](Self::legacy_color), with as many components as the output has.
    pub(super) fn legacy_color_place(&mut self, global: Global) {
        self.legacy_color(global);
        self.put(["", ".x", ".xy", ".xyz", ""][self.module.lanes(self.module.contents(global)).min(4) as usize]);
    }

    /// Finds the labels of each switch in this function.
    pub(super) fn survey_switches(&mut self) {
        let (body, statements) = (self.body, &self.plan.statements);
        self.state.switches.clear();
        // For each open block, whether `continue` would go to a switch's loop there.
        let mut in_switch = vec![false];
        for (index, statement) in statements.iter().enumerate() {
            let is_in_switch = in_switch.last() == Some(&true);
            match *statement {
                Statement::Case { case, switch } => {
                    let leaves = |statement: &Statement| match *statement {
                        Statement::Run(local) => body[local].op.ends_region(),
                        _ => matches!(statement, Statement::Break),
                    };
                    let survey = self.state.switches.entry(switch).or_default();
                    survey.labels.extend(body.case_labels(case));
                    survey.falls_through |= matches!(&statements[..index], [.., last, Statement::End] if !leaves(last));
                    in_switch.push(true);
                }
                Statement::If(..) | Statement::Switch(_) => in_switch.push(is_in_switch),
                Statement::Loop(_) | Statement::Do(_) => in_switch.push(false),
                Statement::End | Statement::While(_) => _ = in_switch.pop(),
                Statement::Continue => self.require_if(is_in_switch, f::CONTINUE_IN_SWITCH),
                _ => {}
            }
        }
    }

    pub(super) fn legacy_switch(&mut self, switch: Local) {
        let once = self.spelled(|this| this.name(made(b'n', switch)));
        self.put(&format!("for (int {once} = 0; {once} < 1; {once}++)"));
        self.state.out.open();
        self.state.out.indent();
        self.put("int ");
        self.name(made(b's', switch));
        self.put(" = ");
        self.value(self.body.operands(switch)[0], Precedence::Lowest);
        self.put(";\n");
        if self.state.switches.get(&switch).is_some_and(|it| it.falls_through) {
            self.set_entered("bool ", switch, "false");
        }
    }

    fn set_entered(&mut self, declaration: &str, switch: Local, value: &str) {
        self.state.out.indent();
        self.put(declaration);
        self.name(made(b'e', switch));
        [" = ", value, ";\n"].into_iter().for_each(|part| self.put(part));
    }

    pub(super) fn legacy_case(&mut self, case: Local, switch: Local) {
        let Some(survey) = self.state.switches.get(&switch) else { return };
        let (falls_through, is_default) = (survey.falls_through, self.body[case].op == Op::Default);
        let mut labels: Vec<_> = self.body.case_labels(case).collect();
        if is_default {
            labels.sort_unstable();
            labels = survey.labels.iter().copied().filter(|label| labels.binary_search(label).is_err()).collect();
        }
        self.state.out.indent();
        self.put("if (");
        if falls_through {
            self.name(made(b'e', switch));
            self.put(" || ");
        }
        self.put(if labels.is_empty() { if is_default { "true" } else { "false" } } else { "" });
        let (joint, comparison) = if is_default { (" && ", " != ") } else { (" || ", " == ") };
        for (index, label) in labels.into_iter().enumerate() {
            self.put(if index > 0 { joint } else { "" });
            self.name(made(b's', switch));
            self.put(comparison);
            self.scalar(INT, label, Precedence::Lowest);
        }
        self.put(")");
        self.state.out.open();
        if falls_through {
            self.set_entered("", switch, "true");
        }
    }
}
