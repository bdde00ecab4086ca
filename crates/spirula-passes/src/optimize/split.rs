//! Splits a function's struct or array variable into one for each part, if no index into it is dynamic.
//!
//! Only the parts that are used get a variable. One run takes off one level.

use spirula_grammar::{Code, StorageClass};
use spirula_ir::{Flags, Local, Operand, Type};

use super::editor::Editor;
use super::evaluate::part;
use super::memory::{Use, is_guarded_variable, use_of};
use crate::rewrite::Operands;

/// The most leaves of a variable that is split although it is also loaded or stored whole.
const MAX_LEAVES: u32 = 100;

#[derive(Default)]
struct Candidate {
    /// The indices that chains start with, and then the variable for each.
    parts: Vec<(u32, Option<Local>)>,
    whole_accesses: usize,
    is_refused: bool,
}

pub(super) fn run(editor: &mut Editor<'_>) {
    let is_aggregate =
        |&local: &Local| editor.body[local].op.code() == Code::Variable && editor.is_aggregate(contents(editor, local));
    let variables: Vec<Local> = editor.body.order.iter().copied().filter(is_aggregate).collect();
    if variables.is_empty() {
        return;
    }
    let mut slots = vec![usize::MAX; editor.body.local_count()];
    variables.iter().enumerate().for_each(|(slot, variable)| slots[variable.index()] = slot);
    let mut candidates = survey(editor, variables.len(), &slots);
    for (&variable, candidate) in variables.iter().zip(&mut candidates) {
        if !settle(editor, variable, candidate) {
            slots[variable.index()] = usize::MAX;
        }
    }
    if variables.iter().all(|variable| slots[variable.index()] == usize::MAX) {
        return;
    }
    editor.changed = true;
    for local in editor.take_order() {
        // An alias is a new variable, which has no slot.
        editor.update(local);
        let is_variable = editor.body[local].op.code() == Code::Variable;
        let subject =
            if is_variable { Some(local) } else { editor.body.operands(local).first().and_then(|it| it.local()) };
        match subject.and_then(|subject| candidates.get_mut(*slots.get(subject.index())?)) {
            Some(candidate) if is_variable => declare(editor, local, candidate),
            Some(candidate) => access(editor, local, candidate),
            None => editor.keep(local),
        }
    }
}

fn contents(editor: &Editor<'_>, variable: Local) -> Type {
    editor.pointee(editor.body[variable].ty).unwrap_or(Type::VOID)
}

fn survey(editor: &Editor<'_>, count: usize, slots: &[usize]) -> Vec<Candidate> {
    let mut candidates: Vec<_> = std::iter::repeat_with(Candidate::default).take(count).collect();
    for &user in &editor.body.order {
        let operands = editor.body.operands(user);
        for (index, operand) in operands.iter().enumerate() {
            let Some(candidate) = operand.local().and_then(|it| candidates.get_mut(slots[it.index()])) else {
                continue;
            };
            match (use_of(editor.view(), user, index), operands.get(1).and_then(|&index| editor.number(index))) {
                (Use::Load | Use::Store, _) => candidate.whole_accesses += 1,
                (Use::Step, Some(index)) => candidate.parts.push((index, None)),
                _ => candidate.is_refused = true,
            }
        }
    }
    candidates
}

/// Decides whether to split, and which parts get a variable.
fn settle(editor: &mut Editor<'_>, variable: Local, candidate: &mut Candidate) -> bool {
    let ty = contents(editor, variable);
    candidate.parts.sort_unstable();
    candidate.parts.dedup();
    let (Some(count), Some(&(highest, _))) = (editor.part_count(ty), candidate.parts.last()) else { return false };
    let initializer = editor.body.operands(variable).get(1).copied();
    let traits = editor.facts.traits(editor, ty);
    if candidate.is_refused
        || highest >= count
        || is_guarded_variable(editor, variable)
        || initializer.is_some_and(|value| traits.is_inert || part(editor, value, 0).is_none())
    {
        return false;
    }
    if candidate.whole_accesses > 0 {
        if traits.leaves > MAX_LEAVES
            || count > MAX_LEAVES
            || !editor.afford(4 * candidate.whole_accesses * count as usize)
        {
            return false;
        }
        candidate.parts = (0..count).map(|index| (index, None)).collect();
    }
    true
}

fn declare(editor: &mut Editor<'_>, variable: Local, candidate: &mut Candidate) {
    let (whole, initializer) = (contents(editor, variable), editor.body.operands(variable).get(1).copied());
    for (index, slot) in &mut candidate.parts {
        let ty = editor.part_type(whole, Some(*index)).unwrap_or(Type::VOID);
        let mut operands = Operands::from_slice(&editor.body.operands(variable)[..1]);
        operands.extend(initializer.and_then(|value| part(editor, value, *index)));
        let local = editor.body.duplicate(variable);
        editor.body.set_operands(local, &operands);
        editor.body[local].ty = editor.pointer_type(StorageClass::Function, ty);
        editor.keep(local);
        *slot = Some(local);
    }
}

fn access(editor: &mut Editor<'_>, local: Local, candidate: &Candidate) {
    let mut operands = editor.operands(local);
    let parts = candidate.parts.iter().filter_map(|&(index, variable)| Some((index, variable?)));
    match editor.body[local].op.code() {
        Code::Load => {
            let load = |(_, it)| editor.emit(local, Code::Load, contents(editor, it), &[Operand::Local(it)]);
            let values: Operands = parts.map(load).collect();
            editor.body.replace(local, Code::CompositeConstruct, &values);
            editor.keep(local);
        }
        Code::Store => {
            for (index, variable) in parts {
                let (ty, path) = (contents(editor, variable), [operands[1], Operand::Literal(index)]);
                let value = editor.emit(local, Code::CompositeExtract, ty, &path);
                editor.emit(local, Code::Store, Type::VOID, &[variable.into(), value]);
            }
        }
        _ => {
            let index = editor.number(operands.remove(1));
            let found = candidate.parts.binary_search_by_key(&index, |part| Some(part.0)).ok();
            let variable = found.and_then(|found| candidate.parts[found].1).expect("the survey saw this index");
            operands[0] = variable.into();
            let inst = editor.body[local];
            if operands.len() == 1 && inst.ty == editor.body[variable].ty && !inst.flags.contains(Flags::NON_UNIFORM) {
                return editor.alias(local, variable.into());
            }
            editor.body.set_operands(local, &operands);
            editor.keep(local);
        }
    }
}
