//! Removes the stores to private and workgroup globals that nothing reads.

use spirula_grammar::{Decoration, StorageClass};
use spirula_ir::{Global, Operand, View};

use super::editor::Editor;
use super::facts::Sharing;
use super::memory::{Use, for_each_global_use};

pub(super) fn run(editor: &mut Editor<'_>) {
    // Workgroup variables that are blocks share their memory.
    let is_ours = |global: Global| {
        matches!(editor.global_class(global), StorageClass::Private | StorageClass::Workgroup)
            && editor.facts.sharing(global) == Sharing::Plain
            && editor.pointee(editor.globals[global].ty).is_some_and(|ty| !editor.is_block(ty))
            && !editor.has_decoration(editor.globals[global].decorations, Decoration::LinkageAttributes)
    };
    let mut is_unread: Vec<bool> = editor.globals.keys().map(is_ours).collect();
    if !is_unread.contains(&true) {
        return;
    }
    for initializer in editor.globals.values().filter_map(|global| global.initializer) {
        if let Operand::Global(global) = initializer {
            is_unread[global.index()] = false;
        }
    }
    let mut stores = Vec::new();
    for (function, data) in &editor.functions {
        for_each_global_use(View { module: editor, body: &data.body }, |global, user, usage| match usage {
            Use::Store => stores.push((function, user, global)),
            Use::Step => {}
            _ => is_unread[global.index()] = false,
        });
    }
    stores.retain(|store| is_unread[store.2.index()]);
    for group in stores.chunk_by(|a, b| a.0 == b.0) {
        let mut doomed = group.iter().map(|store| store.1).peekable();
        editor.functions[group[0].0].body.order.retain(|local| doomed.next_if_eq(local).is_none());
    }
}
