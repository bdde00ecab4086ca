//! The order and depth of a function's blocks in its structured control flow.

use hashbrown::HashMap;
use spirula_binary::{OperandContext, RawInstruction};
use spirula_grammar::Code;

pub(super) struct Block<'b, 'a> {
    pub instructions: &'b [RawInstruction<'a>],
    /// A continue target lies one deeper than its header, and the other blocks in a construct lie two deeper.
    pub depth: usize,
}

/// Splits `body`, which starts with a label, into blocks.
///
/// With `reorder` they come in reverse post-order, in which a construct's continue target and merge block are last.
/// The blocks that cannot be reached follow, at depth zero.
pub(super) fn arrange<'b, 'a>(
    body: &'b [RawInstruction<'a>],
    context: &impl OperandContext,
    reorder: bool,
) -> Vec<Block<'b, 'a>> {
    let blocks: Vec<_> = body.chunk_by(|_, next| next.code() != Code::Label).collect();
    let by_label: HashMap<_, _> = blocks.iter().zip(0..).map(|(block, index)| (block[0].result_id(), index)).collect();
    let mut depths = vec![None; blocks.len()];
    let mut visited = vec![false; blocks.len()];
    let mut order = Vec::with_capacity(blocks.len());
    // A block is pushed once to be entered, and again to be left.
    let mut stack: Vec<(usize, bool)> = Vec::from_iter((!blocks.is_empty()).then_some((0, false)));
    let mut edges = Vec::new();
    while let Some((index, leaving)) = stack.pop() {
        if leaving {
            order.push(index);
        } else if !std::mem::replace(&mut visited[index], true) {
            stack.push((index, true));
            let depth = *depths[index].get_or_insert(0);
            successors(blocks[index], context, &mut edges);
            let base = stack.len();
            for (label, deeper) in edges.drain(..) {
                if let Some(&target) = by_label.get(&Some(label)) {
                    stack.push((target, false));
                    depths[target].get_or_insert(depth + deeper);
                }
            }
            // The successor that is entered first comes last in the order.
            stack[base..].reverse();
        }
    }
    if reorder {
        order.reverse();
        order.extend((0..blocks.len()).filter(|&index| !visited[index]));
    } else {
        order = (0..blocks.len()).collect();
    }
    order.into_iter().map(|index| Block { instructions: blocks[index], depth: depths[index].unwrap_or(0) }).collect()
}

/// Lists the labels that follow a block, last first, each with how much deeper it lies.
fn successors(block: &[RawInstruction<'_>], context: &impl OperandContext, edges: &mut Vec<(u32, usize)>) {
    let [.., before, last] = block else { return };
    match (before.code(), before.operand_words()) {
        (Code::LoopMerge, &[merge, continuing, ..]) => edges.extend([(merge, 0), (continuing, 1)]),
        (Code::SelectionMerge, &[merge, ..]) => edges.push((merge, 0)),
        _ => {}
    }
    match (last.code(), last.operand_words()) {
        (Code::Branch, &[target]) => edges.push((target, if edges.is_empty() { 0 } else { 2 })),
        (Code::BranchConditional, &[_, then, otherwise, ..]) => edges.extend([(otherwise, 2), (then, 2)]),
        (Code::Switch, &[selector, default, ref cases @ ..]) => {
            let cases = cases.chunks_exact(context.selector_words(selector) + 1);
            edges.extend(cases.rev().map(|case| (case[case.len() - 1], 2)));
            edges.push((default, 2));
        }
        _ => {}
    }
}
