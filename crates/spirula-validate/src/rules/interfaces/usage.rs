//! That an entry point lists the global variables that it uses.

use spirula_binary::IdMap;
use spirula_grammar::StorageClass as S;

use crate::fault::Check;
use crate::module::{EntryPoint, Inst, Module};

/// The offset of the last entry point that did each thing with an id.
#[derive(Clone, Copy, Default)]
struct Marks {
    listed: u32,
    reached: u32,
}

pub(super) struct Usage<'a> {
    module: &'a Module<'a>,
    /// Sorted pairs of a function or declaration, and one that it names on the way to a global variable.
    edges: Vec<(u32, u32)>,
    marks: IdMap<Marks>,
    pending: Vec<u32>,
}

impl<'a> Usage<'a> {
    pub(super) fn new(module: &'a Module<'a>) -> Self {
        let mut marks = module.id_map::<Marks>();
        let mut edges = Vec::with_capacity(2 * module.globals().len());
        let matters = |it: &Inst<'_>| must_be_listed(*it) || it.arg(0) == S::PushConstant.0;
        let mut pending = Vec::from_iter(module.globals().filter(matters).map(Inst::id));
        // No entry point is at offset 1.
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut marks.get_mut(id).reached, 1) == 1 {
                continue;
            }
            for user in module.uses_of(id).map(|it| it.user) {
                let function = user.function();
                let owner = function.map_or(user.id(), |function| function.id);
                if owner != 0 && edges.last() != Some(&(owner, id)) {
                    edges.push((owner, id));
                    pending.extend(Some(owner).filter(|_| function.is_none()));
                }
            }
        }
        for (index, function) in module.functions.iter().enumerate() {
            edges.extend(module.calls(index).map(|(call, _)| (function.id, call.arg(0))));
        }
        edges.sort_unstable();
        edges.dedup();
        Self { module, edges, marks, pending }
    }

    /// Also drops the repeats from `listed`.
    pub(super) fn check(&mut self, entry_point: EntryPoint, listed: &mut Vec<Inst<'a>>) -> Check {
        let (module, mark) = (self.module, entry_point.inst(self.module).offset());
        let mut repeated = None;
        listed.retain(|&variable| {
            let is_new = std::mem::replace(&mut self.marks.get_mut(variable.id()).listed, mark) != mark;
            repeated = if is_new { repeated } else { Some(variable) };
            is_new
        });
        if let Some(variable) = repeated.filter(|_| module.is_at_least(4)) {
            fail!(entry_point, "interface.repeated", "the interface lists {variable} more than once");
        }
        self.pending.clear();
        self.pending.push(entry_point.function);
        let mut push_constant = None;
        while let Some(id) = self.pending.pop() {
            let marks = self.marks.get_mut(id);
            if std::mem::replace(&mut marks.reached, mark) == mark {
                continue;
            }
            let inst = module.def(id);
            ensure!(
                marks.listed == mark || !must_be_listed(inst),
                entry_point,
                "interface.missing",
                "the entry point {:?} uses {inst}, so its interface must list it",
                entry_point.name(module)
            );
            if module.is_vulkan()
                && inst.storage_class() == Some(S::PushConstant)
                && let Some(other) = push_constant.replace(inst)
            {
                let rule = ("interface.one-variable", "StandaloneSpirv-OpEntryPoint-06674");
                fail!(
                    entry_point,
                    rule,
                    "an entry point can use one PushConstant variable, but uses {inst} and {other}"
                );
            }
            let (edges, before) = (&self.edges[self.edges.partition_point(|edge| edge.0 < id)..], self.pending.len());
            self.pending.extend(edges.iter().take_while(|edge| edge.0 == id).map(|edge| edge.1));
            module.spend(1 + self.pending.len() - before)?;
        }
        Ok(())
    }
}

fn must_be_listed(inst: Inst<'_>) -> bool {
    match inst.storage_class() {
        None | Some(S::Function) => false,
        Some(S::Input | S::Output) => true,
        Some(_) => inst.module.is_at_least(4),
    }
}
