//! Building and taking apart composites.
//!
//! A vector is traced lane by lane to where each number was made, and is then put together in one instruction.

use smallvec::SmallVec;
use spirula_grammar::Code;
use spirula_ir::{Local, Operand, Type};

use super::{Folded, instruction, source};
use crate::optimize::editor::Editor;
use crate::optimize::evaluate::{composite, is_known, part};
use crate::rewrite::Operands;

/// How many instructions a part is traced through.
const MAX_STEPS: usize = 32;
/// Longer vectors are left as they are.
const MAX_LANES: u32 = 4;

pub(super) fn fold(editor: &mut Editor<'_>, local: Local) -> Option<Folded> {
    let (code, ty) = (editor.body[local].op.code(), editor.body[local].ty);
    let lane = |vector, index| editor.number(index).filter(|&lane| lane < editor.lanes(editor.type_of(vector)));
    match (code, editor.body.operands(local)) {
        (Code::VectorExtractDynamic, &[vector, index]) => {
            instruction(Code::CompositeExtract, &[vector, Operand::Literal(lane(vector, index)?)])
        }
        (Code::VectorInsertDynamic, &[vector, value, index]) => {
            instruction(Code::CompositeInsert, &[value, vector, Operand::Literal(lane(vector, index)?)])
        }
        (Code::CopyLogical, &[value]) if editor.type_of(value) == ty => Some(Folded::Value(value)),
        (Code::CopyLogical, &[value]) => match source(editor, value)? {
            (Code::CopyLogical, operands) => instruction(code, operands),
            _ => None,
        },
        // Most extractions are from a load or from arithmetic.
        (Code::CompositeExtract, &[whole @ Operand::Local(_), Operand::Literal(_)]) if !is_assembled(editor, whole) => {
            None
        }
        (Code::CompositeExtract, _) => extract(editor, local, ty),
        _ if (2..=MAX_LANES).contains(&editor.lanes(ty)) => vector(editor, local, ty),
        (Code::CompositeConstruct, parts) if editor.lanes(ty) == 1 => reassembled(editor, parts),
        (Code::CompositeInsert, _) if editor.lanes(ty) == 1 => overwritten(editor, local, ty),
        _ => None,
    }
}

fn is_assembled(editor: &Editor<'_>, value: Operand) -> bool {
    let assembles = |code| (Code::VectorShuffle..=Code::CompositeInsert).contains(&code) || code == Code::CopyLogical;
    source(editor, value).is_some_and(|(code, _)| assembles(code))
}

fn extract(editor: &mut Editor<'_>, local: Local, ty: Type) -> Option<Folded> {
    let mut path = editor.operands(local);
    let mut whole = path.remove(0);
    for _ in 0..MAX_STEPS {
        let Some(index) = path.first().and_then(|index| index.literal()) else { break };
        let is_vector = editor.lanes(editor.type_of(whole)) > 1;
        match source(editor, whole) {
            _ if is_vector => {
                let lane = trace(editor, whole, index);
                return match (lane.scalar, lane.origin) {
                    (Some(scalar), _) => Some(Folded::Value(scalar)),
                    (_, Some((vector, lane))) => instruction(Code::CompositeExtract, &[vector, Operand::Literal(lane)]),
                    _ => Some(Folded::Value(editor.undefined(ty))),
                };
            }
            Some((Code::CompositeInsert, [value, _, at @ ..])) if path.starts_with(at) => {
                whole = *value;
                path.drain(..at.len());
            }
            Some((Code::CompositeInsert, [_, rest, at @ ..])) if !at.starts_with(&path) => whole = *rest,
            Some((Code::CompositeConstruct, parts)) if editor.part_count(editor.type_of(whole)).is_some() => {
                whole = *parts.get(index as usize)?;
                path.remove(0);
            }
            Some((Code::CompositeExtract, [outer, at @ ..])) if at.len() + path.len() <= MAX_STEPS => {
                whole = *outer;
                path.insert_from_slice(0, at);
            }
            Some((Code::CopyLogical, &[other])) if !editor.is_aggregate(ty) => whole = other,
            _ => match part(editor, whole, index) {
                Some(part) => (whole, _) = (part, path.remove(0)),
                None => break,
            },
        }
    }
    if path.is_empty() {
        return Some(Folded::Value(whole));
    }
    path.insert(0, whole);
    Some(Folded::Instruction(Code::CompositeExtract.into(), path))
}

/// A composite that is built from all the parts of another, in order, is that other.
fn reassembled(editor: &Editor<'_>, parts: &[Operand]) -> Option<Folded> {
    let (Code::CompositeExtract, [start @ .., _]) = source(editor, *parts.first()?)? else { return None };
    let is_in_place = |(&part, index): (&Operand, u32)| {
        matches!(source(editor, part), Some((Code::CompositeExtract, [own @ .., last]))
            if own == start && last.literal() == Some(index))
    };
    // The caller compares the types, which also tells that no part is left over.
    (start.len() == 1 && parts.iter().zip(0..).all(is_in_place)).then(|| Folded::Value(start[0]))
}

/// Insertions that replace every part of a matrix or an aggregate build it anew.
fn overwritten(editor: &Editor<'_>, local: Local, ty: Type) -> Option<Folded> {
    let count = editor.part_count(ty).filter(|&count| count as usize <= MAX_STEPS)?;
    let mut parts = SmallVec::<[Option<Operand>; 8]>::from_elem(None, count as usize);
    let mut whole = local.into();
    for _ in 0..MAX_STEPS {
        match source(editor, whole) {
            Some((Code::CompositeInsert, &[value, rest, Operand::Literal(index)])) => {
                parts.get_mut(index as usize)?.get_or_insert(value);
                whole = rest;
            }
            Some((Code::CompositeConstruct, given)) => {
                parts.iter_mut().zip(given).for_each(|(part, &value)| _ = part.get_or_insert(value));
                break;
            }
            _ => break,
        }
    }
    Some(Folded::Instruction(Code::CompositeConstruct.into(), parts.into_iter().collect::<Option<_>>()?))
}

/// Where one number of a vector can be had. With neither way, it is undefined.
#[derive(Clone, Copy, Default)]
struct Lane {
    scalar: Option<Operand>,
    origin: Option<(Operand, u32)>,
}

fn trace(editor: &mut Editor<'_>, mut vector: Operand, mut lane: u32) -> Lane {
    let lanes = |editor: &Editor<'_>, value| editor.lanes(editor.type_of(value));
    for _ in 0..MAX_STEPS {
        (vector, lane) = match source(editor, vector) {
            Some((Code::CompositeInsert, &[value, _, at])) if at.literal() == Some(lane) => {
                return scalar(editor, value);
            }
            Some((Code::CompositeInsert, &[_, rest, _])) => (rest, lane),
            Some((Code::VectorShuffle, [first, second, picks @ ..])) => {
                match (picks.get(lane as usize).and_then(|pick| pick.literal()), lanes(editor, *first)) {
                    (Some(u32::MAX) | None, _) => return Lane::default(),
                    (Some(pick), split) if pick < split => (*first, pick),
                    (Some(pick), split) => (*second, pick - split),
                }
            }
            Some((Code::CompositeConstruct, parts)) if parts.len() <= MAX_STEPS => {
                let mut all = parts.iter().flat_map(|&part| (0..lanes(editor, part)).map(move |lane| (part, lane)));
                match all.nth(lane as usize) {
                    Some((part, _)) if lanes(editor, part) == 1 => return scalar(editor, part),
                    Some(inner) => inner,
                    None => break,
                }
            }
            _ if is_known(editor, vector) => {
                return part(editor, vector, lane).map_or_else(Lane::default, |part| scalar(editor, part));
            }
            _ => break,
        };
    }
    Lane { scalar: None, origin: Some((vector, lane)) }
}

fn scalar(editor: &Editor<'_>, value: Operand) -> Lane {
    let origin = match source(editor, value) {
        Some((Code::CompositeExtract, &[vector, Operand::Literal(lane)])) => {
            (editor.lanes(editor.type_of(vector)) > 1).then_some((vector, lane))
        }
        _ => None,
    };
    Lane { scalar: (!editor.is_undefined(value)).then_some(value), origin }
}

/// The forms come in the order of how little they need to have been computed.
fn vector(editor: &mut Editor<'_>, local: Local, ty: Type) -> Option<Folded> {
    let mut lanes: SmallVec<[Lane; 4]> = (0..editor.lanes(ty)).map(|lane| trace(editor, local.into(), lane)).collect();
    // Any value would do, but shaders that forget to write an output's alpha get zero from drivers, and depend on it.
    for lane in lanes.iter_mut().filter(|lane| lane.scalar.is_none() && lane.origin.is_none()) {
        lane.scalar = Some(editor.module.zero(editor.module.component_type(ty)).into());
    }
    if lanes.iter().any(|lane| lane.origin.is_some_and(|origin| origin.0 == local.into())) {
        return None;
    }
    if let Some(whole) = whole_vector(editor, &lanes).filter(|&whole| editor.type_of(whole) == ty) {
        return Some(Folded::Value(whole));
    }
    (construct(editor, &lanes, false))
        .or_else(|| shuffle(editor, ty, &lanes))
        .or_else(|| insert(editor, ty, &lanes))
        .or_else(|| construct(editor, &lanes, true))
}

/// The vector whose lanes, all and in order, these start with.
fn whole_vector(editor: &Editor<'_>, lanes: &[Lane]) -> Option<Operand> {
    let (vector, _) = lanes.first()?.origin?;
    let run = lanes.get(..editor.lanes(editor.type_of(vector)) as usize)?;
    run.iter().zip(0..).all(|(lane, index)| lane.origin == Some((vector, index))).then_some(vector)
}

fn construct(editor: &Editor<'_>, mut lanes: &[Lane], may_extract: bool) -> Option<Folded> {
    let mut parts = Operands::new();
    while let Some(&first) = lanes.first() {
        let part = match (whole_vector(editor, lanes), first.scalar) {
            (Some(whole), _) => whole,
            (_, Some(scalar)) if may_extract || first.origin.is_none() => scalar,
            _ => return None,
        };
        lanes = &lanes[editor.lanes(editor.type_of(part)) as usize..];
        parts.push(part);
    }
    Some(Folded::Instruction(Code::CompositeConstruct.into(), parts))
}

/// The constants among the lanes make one source together.
fn shuffle(editor: &mut Editor<'_>, ty: Type, lanes: &[Lane]) -> Option<Folded> {
    let mut sources = SmallVec::<[Operand; 4]>::new();
    let mut constants = Operands::new();
    for lane in lanes {
        match (lane.origin, lane.scalar) {
            (Some((vector, _)), _) if !sources.contains(&vector) => sources.push(vector),
            (None, Some(scalar)) if !is_known(editor, scalar) => return None,
            (None, Some(scalar)) if !constants.contains(&scalar) => constants.push(scalar),
            _ => {}
        }
    }
    if sources.len() + usize::from(!constants.is_empty()) > 2 {
        return None;
    }
    if let Some(&first) = constants.first() {
        constants.resize(constants.len().max(2), first);
        let holder = editor.module.vector_type(editor.module.component_type(ty), constants.len() as u32);
        sources.push(composite(editor, holder, &mut constants));
    }
    let (first, second) = (*sources.first()?, *sources.last()?);
    let split = editor.lanes(editor.type_of(first));
    let picks = lanes.iter().map(|lane| match lane.origin {
        Some((vector, lane)) => lane + if vector == first { 0 } else { split },
        None => constants.iter().position(|&it| Some(it) == lane.scalar).map_or(0, |index| split + index as u32),
    });
    let operands = [first, second].into_iter().chain(picks.map(Operand::Literal)).collect();
    Some(Folded::Instruction(Code::VectorShuffle.into(), operands))
}

/// One lane differs from a vector of the same type.
fn insert(editor: &Editor<'_>, ty: Type, lanes: &[Lane]) -> Option<Folded> {
    let (vector, _) = lanes.iter().find_map(|lane| lane.origin).filter(|origin| editor.type_of(origin.0) == ty)?;
    let mut others = lanes.iter().zip(0..).filter(|(lane, index)| lane.origin != Some((vector, *index)));
    let (Some((lane, index)), None) = (others.next(), others.next()) else { return None };
    instruction(Code::CompositeInsert, &[lane.scalar?, vector, Operand::Literal(index)])
}
