//! Forwards stored and loaded values to later loads, and drops stores that change nothing or that nothing sees.
//!
//! All buffers may overlap, as may all workgroup variables, whatever their decorations say. A barrier, an atomic, a call
//! or any operation that is not understood may read and write everything. Volatile and coherent accesses stay.

use rustc_hash::FxHashMap;
use spirula_grammar::{Code, StorageClass};
use spirula_ir::{Decorations, Effects, Local, Op, Operand, View};

use super::debug;
use super::editor::{Editor, Regions};
use super::facts::Sharing;
use super::memory::{root, sharing};

/// How many writes a value is carried past.
const MAX_WRITES: usize = 32;

/// Memory of different kinds never overlaps.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Function,
    Private,
    Output,
    Workgroup,
    Buffer,
    /// Payloads, attributes and the like, of which nothing is remembered.
    Other,
}

const KINDS: usize = Kind::Other as usize + 1;
const EVERY_KIND: u8 = (1 << KINDS) - 1;

enum Access {
    None,
    Load(Kind),
    Store(Kind),
    /// It may read anything, and may write these kinds.
    Unknown(u8),
}

/// What a pointer is known to point to.
#[derive(Clone, Copy)]
struct Contents {
    value: Operand,
    region: u32,
    /// How many writes of its kind there had been.
    writes: usize,
    /// The store that put it there, by its place in the new order.
    store: Option<usize>,
}

#[derive(Default)]
struct History {
    /// The pointer of each write, where it is known.
    writes: Vec<Option<Operand>>,
    /// What stands before this place in the new order may have been read.
    seen_until: usize,
}

pub(super) fn run(editor: &mut Editor<'_>) {
    if !editor.has(|op| matches!(op.code(), Code::Load | Code::Store)) {
        return;
    }
    let mut loop_writes = writes_of_loops(editor).into_iter();
    let (mut histories, mut regions) = (<[History; KINDS]>::default(), Regions::new());
    let (mut known, mut overwritten) = (FxHashMap::<Operand, Contents>::default(), Vec::new());
    for local in editor.take_order() {
        editor.update(local);
        let (op, here) = (editor.body[local].op, editor.body.order.len());
        regions.step(op);
        let access =
            if op == Op::Loop { Access::Unknown(loop_writes.next().unwrap_or(0)) } else { access(editor, local) };
        match access {
            Access::None => {}
            Access::Unknown(written) => {
                for (kind, history) in histories.iter_mut().enumerate() {
                    history.seen_until = here;
                    history.writes.extend((written >> kind & 1 != 0).then_some(None));
                }
            }
            Access::Load(kind) | Access::Store(kind) => {
                let (operands, history) = (editor.body.operands(local), &mut histories[kind as usize]);
                let (pointer, is_store) = (operands[0], op.code() == Code::Store);
                let value = if is_store { operands[1] } else { local.into() };
                let before = known.get(&pointer).copied().filter(|before| {
                    regions.is_open(before.region) && survives(editor.view(), kind, pointer, history, before.writes)
                });
                match before {
                    Some(before) if is_store && before.value == value => continue,
                    Some(before) if !is_store && can_forward(editor, local, before.value) => {
                        editor.substitute(local, before.value);
                        continue;
                    }
                    Some(Contents { store: Some(store), .. }) if is_store && store >= history.seen_until => {
                        overwritten.push(store);
                    }
                    _ => {}
                }
                if is_store {
                    history.writes.push(Some(pointer));
                } else {
                    history.seen_until = here;
                }
                let (writes, store) = (history.writes.len(), is_store.then_some(here));
                if kind != Kind::Other
                    && sharing(editor, local).is_some()
                    && editor.pointee(editor.type_of(pointer)).is_some()
                {
                    known.insert(pointer, Contents { value, region: regions.current, writes, store });
                }
            }
        }
        editor.keep(local);
    }
    overwritten.sort_unstable();
    let (mut overwritten, mut positions) = (overwritten.into_iter().peekable(), 0..);
    editor.body.order.retain(|_| overwritten.next_if_eq(&positions.next().unwrap_or_default()).is_none());
}

/// A rounded conversion may only be stored, and a relaxed load says nothing of the bits that a precise one gets.
fn can_forward(editor: &Editor<'_>, load: Local, value: Operand) -> bool {
    value.local().is_none_or(|value| {
        let is_relaxed = |local: Local| editor.body[local].flags.contains(spirula_ir::Flags::RELAXED_PRECISION);
        editor.body.notes(value).decorations == Decorations::NONE && (is_relaxed(load) || !is_relaxed(value))
    })
}

#[inline]
fn access(editor: &Editor<'_>, local: Local) -> Access {
    let op = editor.body[local].op;
    match op {
        Op::Core(code @ (Code::Load | Code::Store)) => {
            let kind = match editor.storage_class(editor.type_of(editor.body.operands(local)[0])) {
                Some(StorageClass::Function) => Kind::Function,
                Some(StorageClass::Private) => Kind::Private,
                Some(StorageClass::Output) => Kind::Output,
                Some(StorageClass::Workgroup) => Kind::Workgroup,
                Some(StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer) => {
                    Kind::Buffer
                }
                _ => Kind::Other,
            };
            match sharing(editor, local) {
                Some(Sharing::ReadOnly) => Access::None,
                Some(Sharing::Guarded) => Access::Unknown(EVERY_KIND),
                None if editor.facts.has_guarded => Access::Unknown(EVERY_KIND),
                _ if code == Code::Load => Access::Load(kind),
                _ => Access::Store(kind),
            }
        }
        Op::Core(_) | Op::Std(_) => match op.effects() {
            effects if effects.is_empty() || debug::note(editor.view(), local).is_some() => Access::None,
            effects if effects.contains(Effects::WRITES) => Access::Unknown(EVERY_KIND),
            _ => Access::Unknown(0),
        },
        _ => Access::Unknown(0),
    }
}

/// For each loop in order, the kinds of memory that it may write.
fn writes_of_loops(editor: &Editor<'_>) -> Vec<u8> {
    let (mut loops, mut open) = (Vec::new(), Vec::<Option<usize>>::new());
    for &local in &editor.body.order {
        let innermost = open.last().copied().flatten();
        match editor.body[local].op {
            Op::Loop => {
                open.push(Some(loops.len()));
                loops.push(0);
            }
            Op::If | Op::Switch => open.push(innermost),
            Op::End => {
                open.pop();
                if let (Some(inner), Some(&Some(outer))) = (innermost, open.last()) {
                    loops[outer] |= loops[inner];
                }
            }
            _ => match innermost.map(|index| (index, access(editor, local))) {
                Some((index, Access::Store(kind))) => loops[index] |= 1 << kind as u8,
                Some((index, Access::Unknown(kinds))) => loops[index] |= kinds,
                _ => {}
            },
        }
    }
    loops
}

/// Whether none of the writes after the first `writes` can have touched what `pointer` points to.
fn survives(view: View<'_>, kind: Kind, pointer: Operand, history: &History, writes: usize) -> bool {
    let later = &history.writes[writes..];
    later.len() <= MAX_WRITES && later.iter().all(|write| write.is_some_and(|it| are_apart(view, kind, pointer, it)))
}

fn are_apart(view: View<'_>, kind: Kind, a: Operand, b: Operand) -> bool {
    let is_variable = |root: Operand| root.local().is_none_or(|local| view.body[local].op.code() == Code::Variable);
    let (first, second) = (root(view, a), root(view, b));
    if first != second {
        return matches!(kind, Kind::Function | Kind::Private | Kind::Output)
            && is_variable(first)
            && is_variable(second);
    }
    let chain = |pointer| view.definition(pointer).filter(|it| it.1.is_access_chain()).map(|it| it.2);
    let (Some(a), Some(b)) = (chain(a), chain(b)) else { return false };
    let differ =
        |(&x, &y): (&Operand, &Operand)| view.module.number(x).zip(view.module.number(y)).is_some_and(|(x, y)| x != y);
    // Two elements of an array of buffers may be bound to the same memory.
    let is_arrayed = |ty| view.module.pointee(ty).is_some_and(|it| view.module.as_struct(it).is_none());
    let selects_descriptor = kind == Kind::Buffer && a[0] == first && is_arrayed(view.type_of(first));
    a[0] == b[0] && (!selects_descriptor || a.get(1) == b.get(1)) && a[1..].iter().zip(&b[1..]).any(differ)
}
