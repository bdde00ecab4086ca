//! The call graph: which entry points reach which functions. Each walk is safe on recursive calls.

use spirula_grammar::ExecutionModel;

use super::{EntryPoint, Inst, Models, Module};
use crate::fault::{Check, Rule};

impl Module<'_> {
    /// Each `OpFunctionCall` in a function, with the index of the function that it calls.
    pub(crate) fn calls(&self, function: usize) -> impl Iterator<Item = (Inst<'_>, usize)> {
        let calls = self.calls[self.functions[function].calls.clone()].iter().map(|&offset| self.at(offset));
        calls.filter_map(|call| Some((call, self.function_index(call.arg(0))?)))
    }

    /// For each function, the first entry point that reaches it among those that are `chosen`. It takes one pass.
    pub(crate) fn reached_from(&self, mut chosen: impl FnMut(EntryPoint) -> bool) -> Vec<Option<EntryPoint>> {
        let mut reached = vec![None; self.functions.len()];
        let mut pending = Vec::new();
        for &entry_point in self.entry_points.iter().filter(|&&entry_point| chosen(entry_point)) {
            pending.extend(self.function_index(entry_point.function));
            while let Some(function) = pending.pop() {
                if reached[function].is_none() {
                    reached[function] = Some(entry_point);
                    pending.extend(self.calls(function).map(|(_, callee)| callee));
                }
            }
        }
        reached
    }

    /// Gives each function its models. A function is visited at most once for each model.
    pub(super) fn spread_models(&mut self) {
        let root = |it: &EntryPoint| Some((self.function_index(it.function)?, Models::of(&[it.model])));
        let mut pending: Vec<_> = self.entry_points.iter().filter_map(root).collect();
        while let Some((function, models)) = pending.pop() {
            let known = &mut self.functions[function].models;
            if !models.without(*known).is_empty() {
                *known = known.or(models);
                pending.extend(self.calls(function).map(|(_, callee)| (callee, models)));
            }
        }
    }
}

impl Inst<'_> {
    /// The models of the entry points that can run it.
    #[inline]
    pub(crate) fn models(self) -> Models {
        self.function().map_or(Models::default(), |function| function.models)
    }

    /// Requires that only entry points of these models can run it.
    #[inline]
    pub(crate) fn only_in(self, allowed: Models, rule: impl Into<Rule>) -> Check {
        let others = self.models().without(allowed);
        if others.is_empty() { Ok(()) } else { self.not_in(others, allowed, rule.into()) }
    }

    #[cold]
    fn not_in(self, others: Models, allowed: Models, rule: Rule) -> Check {
        let model = others.iter().next().unwrap_or(ExecutionModel::Vertex);
        let name = self.name();
        let fault =
            fault!(self, rule, "a {model} entry point reaches {name}, which needs the {allowed} execution model");
        Err(self.module.entry_points.iter().find(|it| it.model == model).into_iter().fold(fault, |it, &at| it.see(at)))
    }
}
