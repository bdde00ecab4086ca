//! Cleans up control flow: an `if` with an arm that only exits becomes a conditional exit, and an exit whose condition
//! decides nothing goes.

use spirula_grammar::Code;
use spirula_ir::{Exit, Local, Op, When};

use super::editor::Editor;
use crate::rewrite::Operands;

pub(super) fn run(editor: &mut Editor<'_>) {
    if !editor.has(|op| {
        matches!(op, Op::Exit(Exit::Break | Exit::Continue | Exit::Leave, _) | Op::Exit(_, When::True | When::False))
    }) {
        return;
    }
    editor.survey();
    let order = editor.take_order();
    // For each `if` that is being dissolved, the position of the last instruction of the arm that is kept, and its `End`.
    let (mut dissolving, mut position) = (Vec::<(usize, usize)>::new(), 0);
    while let Some(&local) = order.get(position) {
        editor.update(local);
        if let Some((_, end)) = dissolving.pop_if(|it| it.0 == position) {
            position = match editor.body.as_exit(local).filter(|it| it.exit == Exit::Yield) {
                Some(exit) => editor.jump(&order, end, &Operands::from_slice(exit.arguments)),
                None => {
                    editor.keep(local);
                    end + 2
                }
            };
            continue;
        }
        let op = editor.body[local].op;
        match op {
            Op::If if let Some(kept) = to_exit(editor, &order, position, dissolving.last().map(|it| it.0)) => {
                dissolving.push((editor.structure.next_marker(kept) - 1, editor.structure.end(position)));
                position = kept;
            }
            Op::Exit(exit, When::Always) => {
                drop_moot_exit(editor, local, exit);
                editor.keep(local);
            }
            _ => editor.keep(local),
        }
        position += 1;
    }
}

/// Places the conditional exit that stands for one arm, and returns the marker of the other. The walk must not skip
/// the position `awaited`.
fn to_exit(editor: &mut Editor<'_>, order: &[Local], start: usize, awaited: Option<usize>) -> Option<usize> {
    let (otherwise, op) = (editor.structure.next_marker(start), |position: usize| editor.body[order[position]].op);
    let (exit, when, leaving, kept) = match (op(start + 1), op(otherwise + 1)) {
        (Op::Exit(exit, When::Always), _) if exit != Exit::Yield => (exit, When::True, start, otherwise),
        (_, Op::Exit(exit, When::Always)) if exit != Exit::Yield => (exit, When::False, otherwise, start),
        _ => return None,
    };
    let (last, end) = (editor.structure.next_marker(kept) - 1, editor.structure.end(start));
    let mut position = kept + 1;
    while position < last {
        if matches!(op(position), Op::Exit(Exit::Yield, _)) {
            return None;
        }
        position = 1 + if op(position).opens_construct() { editor.structure.end(position) } else { position };
    }
    // If neither arm yields, the kept one's last instruction takes the place of the `Unreachable` that follows.
    if !matches!(op(last), Op::Exit(Exit::Yield, _))
        && (op(end + 1).code() != Code::Unreachable || awaited == Some(end + 1))
    {
        return None;
    }
    let local = order[leaving + 1];
    editor.update(local);
    let condition = editor.body.operands(order[start])[0];
    let operands: Operands = [condition].iter().chain(editor.body.operands(local)).copied().collect();
    editor.body.replace(local, Op::Exit(exit, when), &operands);
    editor.keep(local);
    editor.changed = true;
    Some(kept)
}

/// Drops a conditional exit just before `local` that goes to the same place with the same values.
fn drop_moot_exit(editor: &mut Editor<'_>, local: Local, exit: Exit) {
    let before = editor.body.order.last().and_then(|&before| editor.body.as_exit(before));
    if before.is_some_and(|before| before.exit == exit && before.arguments == editor.body.operands(local)) {
        editor.body.order.pop();
        editor.changed = true;
    }
}
