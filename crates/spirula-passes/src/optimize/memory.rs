//! Questions about pointers and the accesses through them.

use spirula_grammar::{Code, MemoryAccess};
use spirula_ir::{Global, Local, Operand, View};

use super::debug::{self, Note};
use super::editor::Editor;
use super::facts::{Sharing, is_guarded};

/// The most access chains that are followed. Folding joins them, so producers leave few.
const MAX_STEPS: usize = 8;

/// The variable that a pointer leads into, or else the pointer at which the trail ends.
#[inline]
pub(super) fn root(view: View<'_>, mut pointer: Operand) -> Operand {
    for _ in 0..MAX_STEPS {
        match view.definition(pointer) {
            Some((_, op, operands)) if op.is_access_chain() => pointer = operands[0],
            _ => break,
        }
    }
    pointer
}

/// The function's own variable that a pointer leads into.
#[inline]
pub(super) fn local_variable(view: View<'_>, pointer: Operand) -> Option<Local> {
    root(view, pointer).local().filter(|&root| view.body[root].op.code() == Code::Variable)
}

/// Whether a load or store has no memory operand that gives it a meaning beyond the access.
#[inline]
pub(super) fn is_simple_access(view: View<'_>, access: Local) -> bool {
    let position = if view.body[access].op.code() == Code::Load { 1 } else { 2 };
    let mask = view.body.operands(access).get(position).and_then(|mask| mask.literal());
    mask.is_none_or(|mask| mask & !(MemoryAccess::Aligned | MemoryAccess::Nontemporal).0 == 0)
}

/// Who else may touch what a simple load or store touches; `None` if its variable is not known.
#[inline]
pub(super) fn sharing(editor: &Editor<'_>, access: Local) -> Option<Sharing> {
    let view = editor.view();
    match root(view, view.body.operands(access)[0]) {
        _ if !is_simple_access(view, access) => Some(Sharing::Guarded),
        Operand::Global(global) => Some(editor.facts.sharing(global)),
        Operand::Local(variable) if view.body[variable].op.code() == Code::Variable => {
            Some(if is_guarded_variable(editor, variable) { Sharing::Guarded } else { Sharing::Plain })
        }
        _ => None,
    }
}

#[inline]
pub(super) fn is_guarded_variable(editor: &Editor<'_>, variable: Local) -> bool {
    editor.facts.has_guarded
        && (is_guarded(editor, editor.body.notes(variable).decorations)
            || editor.pointee(editor.body[variable].ty).is_some_and(|it| editor.facts.traits(editor, it).is_guarded))
}

/// What an instruction does with a pointer among its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Load,
    Store,
    /// An access chain starts from it.
    Step,
    /// Debug information says which source variable lives there.
    Declare,
    Other,
}

#[inline]
pub(super) fn use_of(view: View<'_>, user: Local, index: usize) -> Use {
    match (view.body[user].op.code(), index) {
        (Code::Load, 0) if is_simple_access(view, user) => Use::Load,
        (Code::Store, 0) if is_simple_access(view, user) => Use::Store,
        (Code::AccessChain | Code::InBoundsAccessChain, 0) => Use::Step,
        (Code::ExtInst, debug::SUBJECT) if debug::note(view, user) == Some(Note::Declare) => Use::Declare,
        _ => Use::Other,
    }
}

/// Whether each index is a constant, and selects a part that what `base` points to has.
pub(super) fn are_in_range(editor: &Editor<'_>, base: Operand, indices: &[Operand]) -> bool {
    let step = |ty, &index: &Operand| {
        let index = editor.number(index).filter(|&index| editor.part_count(ty).is_some_and(|count| index < count))?;
        editor.part_type(ty, Some(index))
    };
    editor.pointee(editor.type_of(base)).and_then(|ty| indices.iter().try_fold(ty, step)).is_some()
}

/// Calls `visit` for each use of a global, or of a chain that starts from one.
pub(super) fn for_each_global_use(view: View<'_>, mut visit: impl FnMut(Global, Local, Use)) {
    let mut roots: Vec<Option<Global>> = vec![None; view.body.local_count()];
    for &user in &view.body.order {
        for (index, &operand) in view.body.operands(user).iter().enumerate() {
            let global = match operand {
                Operand::Global(global) => global,
                Operand::Local(local) if let Some(global) = roots[local.index()] => global,
                _ => continue,
            };
            let usage = use_of(view, user, index);
            if usage == Use::Step {
                roots[user.index()] = Some(global);
            }
            visit(global, user, usage);
        }
    }
}
