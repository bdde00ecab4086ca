//! Puts the code of a function in the place of its calls: if there is only one, or if the function is small.
//!
//! The choice is made from the callees up, by the size that each would have. The code is then copied from the callers
//! down, so each instruction is written once however long the chain of calls.

mod expand;

use spirula_grammar::{Code, FunctionControl};
use spirula_ir::limits::GROWTH_PER_WORD;
use spirula_ir::{EntryPoint, Error, Func, Op, Operand, Structure, View};

use super::Goal;
use super::calls::{Calls, function};
use super::debug::{self, Note};
use super::editor::Editor;

/// The most instructions of a function that is copied to several calls: for speed, and where the source asks for it.
const MAX_SMALL: usize = 32;
const MAX_ASKED: usize = 2048;
/// The instructions that a function takes besides its code, and those that a caller needs to pass a pointer.
const FUNCTION_OVERHEAD: usize = 4;
const POINTER_OVERHEAD: usize = 2;

/// Which calls go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    /// Those that the goal gains from.
    Worthwhile,
    /// All, whatever the source asks for.
    Everything,
}

#[derive(Clone, Default)]
struct Summary {
    is_inlined: bool,
    /// Whether it calls a function that is.
    has_inlined_calls: bool,
    /// Its instructions, with those of the calls that are inlined.
    size: usize,
    /// What inlining those takes from the budget.
    cost: usize,
    /// How deep its own constructs nest.
    depth: usize,
    /// Whether it can end the invocation, which a continuing region may not do.
    terminates: bool,
    /// Its structure, unless its one return is its last instruction.
    early_returns: Option<Box<Structure>>,
}

pub(super) fn run(editor: &mut Editor<'_>, extent: Extent) -> Result<(), Error> {
    let calls = Calls::new(editor)?;
    let mut summaries = vec![Summary::default(); editor.functions.len()];
    for &function in &calls.order {
        summaries[function.index()] = summarize(editor, function, &calls, &summaries, extent);
    }
    let is_too_large = |entry: &EntryPoint| !editor.can_afford(summaries[entry.function.index()].cost);
    if extent == Extent::Everything && editor.entry_points.iter().any(is_too_large) {
        return Err(Error::limit(format!(
            "inlining every call would make the module more than {GROWTH_PER_WORD} times as large"
        )));
    }
    let mut is_seen = calls.is_pinned;
    let mut pending: Vec<Func> = calls.order.iter().copied().filter(|function| is_seen[function.index()]).collect();
    let mut expanded = Vec::new();
    while let Some(caller) = pending.pop() {
        let new = summaries[caller.index()].has_inlined_calls.then(|| expand::expand(editor, caller, &summaries));
        let body = new.as_ref().unwrap_or(&editor.functions[caller].body);
        let callees = body.order.iter().filter_map(|&local| function(*body.operands(local).first()?));
        pending.extend(callees.filter(|callee| !std::mem::replace(&mut is_seen[callee.index()], true)));
        expanded.extend(new.map(|body| (caller, body)));
    }
    expanded.into_iter().for_each(|(caller, body)| editor.functions[caller].body = body);
    super::prune::remove_functions(editor)
}

fn summarize(editor: &Editor<'_>, id: Func, calls: &Calls, summaries: &[Summary], extent: Extent) -> Summary {
    let data = &editor.functions[id];
    let (body, mut summary) = (&data.body, Summary::default());
    let (mut depth, mut returns, mut results, mut was_inlined_into) = (0, 0, 0_usize, false);
    for &local in &body.order[data.parameters.len().min(body.order.len())..] {
        let op = body[local].op;
        depth = depth + usize::from(op.opens_construct()) - usize::from(op == Op::End);
        results += usize::from(op == Op::Result);
        summary.depth = summary.depth.max(depth);
        let size = match (op.code(), body.operands(local).first()) {
            (Code::Return | Code::ReturnValue, _) => {
                returns += 1;
                usize::from(returns > 1) * FUNCTION_OVERHEAD
            }
            (Code::FunctionCall, Some(Operand::Function(callee))) if summaries[callee.index()].is_inlined => {
                summary.has_inlined_calls = true;
                let cost = summaries[callee.index()].cost.saturating_add(editor.functions[*callee].body.size());
                summary.cost = summary.cost.saturating_add(cost);
                summaries[callee.index()].size
            }
            (code, _) => {
                let note = debug::note(View { module: editor, body }, local);
                was_inlined_into |= note == Some(Note::Scope) && body.operands(local).len() > debug::SUBJECT;
                summary.terminates |= op.ends_region() && !matches!(code, Code::Unreachable | Code::Nop);
                usize::from(note.is_none())
            }
        };
        summary.size = summary.size.saturating_add(size);
    }
    let ends_in_return =
        body.order.last().is_some_and(|&last| matches!(body[last].op.code(), Code::Return | Code::ReturnValue));
    let returns_early = returns != 1 || !ends_in_return;
    // The result of a function that returns early goes through a variable, and each return has to pass something to the
    // results of the loop that it leaves.
    let is_refused = data.is_imported()
        || extent == Extent::Worthwhile && data.control.contains(FunctionControl::DontInline)
        || was_inlined_into
        || results.saturating_mul(returns) > GROWTH_PER_WORD * body.order.len()
        || returns_early && !editor.is_void(data.result) && !editor.facts.is_computable(editor, data.result);
    let copies = (calls.counts[id.index()] as usize + usize::from(calls.is_pinned[id.index()])).saturating_sub(1);
    let pointers = data.parameters.iter().filter(|&&ty| editor.storage_class(ty).is_some()).count();
    let call = 1 + POINTER_OVERHEAD * pointers;
    let limit = match editor.goal {
        _ if copies == 0 || extent == Extent::Everything => usize::MAX,
        Goal::Size => call + (call + FUNCTION_OVERHEAD + data.parameters.len()) / copies,
        Goal::Speed if data.control.contains(FunctionControl::Inline) => MAX_ASKED,
        Goal::Speed => call + MAX_SMALL,
    };
    summary.is_inlined = !is_refused && calls.counts[id.index()] > 0 && summary.size <= limit;
    summary.early_returns = (summary.is_inlined && returns_early).then(|| Box::new(Structure::new(body)));
    summary
}
