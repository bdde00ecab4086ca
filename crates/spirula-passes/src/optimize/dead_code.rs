//! Removes the instructions, results, parameters and whole constructs that no effect depends on.
//!
//! A store into a function's own variable lives only if the variable is read. A loop with no effect goes even if it
//! might not end. Debug information keeps nothing alive.

use spirula_grammar::{Code, ImageOperands};
use spirula_ir::{Effects, Local, Op, Operand, When};

use super::debug::{self, Note};
use super::editor::Editor;
use super::facts::Sharing;
use super::memory::{local_variable, sharing};
use crate::rewrite::Operands;

const NONE: u32 = u32::MAX;

/// What is known of the instruction at a position. The numbers are positions too.
#[derive(Clone, Copy)]
struct Node {
    is_live: bool,
    /// The start of the construct around it.
    parent: u32,
    /// For a receiver, its marker.
    marker: u32,
    /// For a marker the last exit that arrives there, and for a variable the last store.
    last: u32,
    /// The exit or store before this one, in the same list.
    previous: u32,
}

struct Marker<'e, 'm> {
    editor: &'e Editor<'m>,
    nodes: Vec<Node>,
    positions: Vec<u32>,
    pending: Vec<u32>,
}

pub(super) fn run(editor: &mut Editor<'_>) {
    editor.survey();
    let node = Node { is_live: false, parent: NONE, marker: NONE, last: NONE, previous: NONE };
    let (nodes, positions) = (vec![node; editor.body.order.len()], vec![0; editor.body.local_count()]);
    let mut marker = Marker { editor, nodes, positions, pending: Vec::with_capacity(32) };
    marker.link();
    while let Some(position) = marker.pending.pop() {
        marker.follow(position as usize);
    }
    let Marker { nodes, positions, .. } = marker;
    sweep(editor, &nodes, &positions);
    // Only the passes on variables and on control flow gain from a use that is gone.
    editor.changed = editor.changed && editor.has(|op| op.opens_construct() || op.code() == Code::Variable);
}

/// Whether the instruction has to run even if nothing uses its result.
#[inline]
fn has_effect(editor: &Editor<'_>, local: Local) -> bool {
    let op = editor.body[local].op;
    match op.code() {
        Code::Unreachable => false,
        Code::Load => sharing(editor, local).map_or(editor.facts.has_guarded, |it| it == Sharing::Guarded),
        Code::ImageRead | Code::ImageSparseRead => {
            let mask = editor.body.operands(local).get(2).and_then(|mask| mask.literal()).unwrap_or(0);
            editor.facts.has_guarded || ImageOperands(mask).contains(ImageOperands::VolatileTexel)
        }
        _ => {
            op.effects().intersects(Effects::WRITES | Effects::TERMINATES)
                && debug::note(editor.view(), local).is_none()
        }
    }
}

impl Marker<'_, '_> {
    #[inline]
    fn mark(&mut self, position: u32) {
        if position != NONE && !std::mem::replace(&mut self.nodes[position as usize].is_live, true) {
            self.pending.push(position);
        }
    }

    #[inline]
    fn mark_value(&mut self, operand: Operand) {
        if let Operand::Local(local) = operand {
            self.mark(self.positions[local.index()]);
        }
    }

    fn append(&mut self, owner: usize, position: usize) {
        self.nodes[position].previous = std::mem::replace(&mut self.nodes[owner].last, position as u32);
    }

    fn list(&self, owner: usize) -> Option<usize> {
        Some(self.nodes[owner].last).filter(|&it| it != NONE).map(|it| it as usize)
    }

    fn previous(&self, position: usize) -> Option<usize> {
        Some(self.nodes[position].previous).filter(|&it| it != NONE).map(|it| it as usize)
    }

    /// Fills in the nodes, and marks what has an effect.
    fn link(&mut self) {
        let (editor, mut parent, mut marker) = (self.editor, NONE, NONE);
        for (position, &local) in editor.body.order.iter().enumerate() {
            self.positions[local.index()] = position as u32;
            self.nodes[position].parent = parent;
            match editor.body[local].op {
                Op::Core(Code::Store)
                    if let Some(variable) = local_variable(editor.view(), editor.body.operands(local)[0])
                        && sharing(editor, local) == Some(Sharing::Plain) =>
                {
                    self.append(self.positions[variable.index()] as usize, position);
                }
                Op::Core(_) | Op::Std(_) if has_effect(editor, local) => self.mark(position as u32),
                Op::Core(_) | Op::Std(_) => {}
                Op::Param if marker == NONE => self.mark(position as u32),
                Op::Param | Op::Result => self.nodes[position].marker = marker,
                Op::Exit(exit, _) => self.append(editor.structure.destination(position, exit), position),
                Op::If | Op::Switch | Op::Loop => (parent, marker) = (position as u32, position as u32),
                Op::End => (parent, marker) = (self.nodes[parent as usize].parent, position as u32),
                Op::Else | Op::Case | Op::Default | Op::Continuing => marker = position as u32,
            }
        }
    }

    /// Marks what the live instruction at `position` needs.
    fn follow(&mut self, position: usize) {
        let (body, node) = (&self.editor.body, self.nodes[position]);
        let local = body.order[position];
        self.mark(node.parent);
        match body[local].op {
            Op::Core(_) | Op::Std(_) => body.operands(local).iter().for_each(|&operand| self.mark_value(operand)),
            Op::Param | Op::Result if node.marker != NONE => self.follow_receiver(position, node.marker as usize),
            Op::If | Op::Switch | Op::Exit(_, When::True | When::False) => self.mark_value(body.operands(local)[0]),
            _ => {}
        }
        let op = body[local].op;
        if op.opens_construct() || op.separates_regions() {
            self.mark(self.editor.structure.next_marker(position) as u32);
        }
        let mut next = self.list(position);
        while let Some(listed) = next {
            self.mark(listed as u32);
            next = self.previous(listed);
        }
    }

    fn follow_receiver(&mut self, position: usize, marker: usize) {
        let (body, index) = (&self.editor.body, position - marker - 1);
        self.mark(marker as u32);
        // A case may have thousands of labels before them.
        let operands = body.operands(body.order[marker]);
        if let Some(&initial) = operands.get(operands.partition_point(|operand| !operand.is_value()) + index) {
            self.mark_value(initial);
        }
        let mut next = self.list(marker);
        while let Some(exit) = next {
            if let Some(&argument) = body.as_exit(body.order[exit]).and_then(|exit| exit.arguments.get(index)) {
                self.mark_value(argument);
            }
            next = self.previous(exit);
        }
    }
}

fn sweep(editor: &mut Editor<'_>, nodes: &[Node], positions: &[u32]) {
    let order = editor.take_order();
    let is_dead = |operand: &Operand| operand.local().is_some_and(|it| !nodes[positions[it.index()] as usize].is_live);
    for (position, (&local, node)) in order.iter().zip(nodes).enumerate() {
        let op = editor.body[local].op;
        let is_reached = node.parent == NONE || nodes[node.parent as usize].is_live;
        match op {
            Op::Exit(exit, _) if node.is_live => {
                let (count, marker) = (
                    editor.body.as_exit(local).map_or(0, |it| it.arguments.len()),
                    editor.structure.destination(position, exit),
                );
                drop_arguments(editor, local, &nodes[marker + 1..][..count]);
            }
            Op::Loop | Op::Case | Op::Default if node.is_live => {
                drop_arguments(editor, local, &nodes[position + 1..][..editor.body.initial_values(local).len()]);
            }
            _ if node.is_live || is_reached && op.code() == Code::Unreachable => {}
            _ => match debug::note(editor.view(), local).filter(|_| is_reached) {
                Some(note) => {
                    let subject = editor.body.operands(local).get(debug::SUBJECT).copied().filter(is_dead);
                    // Without the note, a debugger would go on showing the value before.
                    if let (Note::Value, Some(subject)) = (note, subject)
                        && editor.facts.is_computable(editor, editor.type_of(subject))
                    {
                        editor.body.operands_mut(local)[debug::SUBJECT] = editor.undefined(editor.type_of(subject));
                    }
                    if editor.body.operands(local).iter().any(is_dead) {
                        continue;
                    }
                }
                None => {
                    editor.changed |= !op.effects().is_empty() || op.is_access_chain();
                    continue;
                }
            },
        }
        editor.keep(local);
    }
}

/// Keeps those of the last operands whose receivers live.
fn drop_arguments(editor: &mut Editor<'_>, sender: Local, receivers: &[Node]) {
    if receivers.iter().any(|receiver| !receiver.is_live) {
        let operands = editor.body.operands(sender);
        let (leading, arguments) = operands.split_at(operands.len() - receivers.len());
        let live = arguments.iter().zip(receivers).filter(|pair| pair.1.is_live).map(|pair| pair.0);
        let operands: Operands = leading.iter().chain(live).copied().collect();
        editor.body.set_operands(sender, &operands);
    }
}
