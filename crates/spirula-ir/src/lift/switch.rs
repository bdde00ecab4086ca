//! Switches: one case for each distinct target, ordered so that each falls through only to the next.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirula_binary::RawInstruction;
use spirula_grammar::Code;

use super::fixed;
use super::flow::{Frame, Next, Step};
use super::function::FunctionLifter;
use crate::{Error, Exit, Op, Operand, Type, TypeKind};

/// A case that is yet to be lifted.
#[derive(Clone, Default)]
pub(super) struct CaseTarget {
    label: u32,
    is_default: bool,
    /// Whether it has a block of its own, rather than branching straight out of the switch.
    has_block: bool,
    values: SmallVec<[Operand; 2]>,
}

impl FunctionLifter<'_, '_> {
    pub(super) fn open_switch(
        &mut self,
        header: u32,
        switch: RawInstruction<'_>,
        merge: u32,
        control: u32,
    ) -> Result<Step, Error> {
        let ([selector_id, default], offset) = (fixed(switch)?, switch.offset() as u32);
        let (selector, ty) = self.value(selector_id)?;
        let TypeKind::Int { bits, .. } = self.lifter.module.kind(ty) else {
            return Err(self.lifter.misuse(selector_id, "an integer"));
        };
        self.block_index(merge)?;
        self.emit(Op::Switch, Type::VOID, &[selector, Operand::Literal(control)], offset);
        self.push_frame(Next::Case(self.cases.len()), header, offset, merge, Exit::Leave)?;

        let mask = self.lifter.module.value_mask(ty);
        let (mut cases, positions) = targets(&switch.operand_words()[2..], bits, mask, default)?;
        for case in &mut cases {
            case.has_block = self.exit_to(case.label).is_none();
            self.block(case.label)?.reserved += u32::from(case.has_block);
        }
        // Optimizers turn early returns into a switch with one case.
        if cases.len() == 1 {
            self.cases.append(&mut cases);
            return Ok(Step::Close);
        }
        let order = self.fallthrough_order(&cases, &positions)?;
        self.cases.extend(order.into_iter().rev().map(|position| std::mem::take(&mut cases[position])));
        Ok(Step::Close)
    }

    fn fallthrough_order(
        &mut self,
        cases: &[CaseTarget],
        positions: &FxHashMap<u32, usize>,
    ) -> Result<Vec<usize>, Error> {
        let mut successors = vec![None; cases.len()];
        let mut is_fallen_into = vec![false; cases.len()];
        for (position, case) in cases.iter().enumerate().filter(|(_, case)| case.has_block) {
            successors[position] =
                self.falls_to(case.label, |label| positions.get(&label).copied().filter(|&it| cases[it].has_block))?;
            if let Some(successor) = successors[position]
                && std::mem::replace(&mut is_fallen_into[successor], true)
            {
                return Err(Error::invalid("OpSwitch is not structured: two cases fall through to the same one"));
            }
        }
        let heads = (0..cases.len()).filter(|&position| !is_fallen_into[position]);
        let order: Vec<_> =
            heads.flat_map(|head| std::iter::successors(Some(head), |&position| successors[position])).collect();
        if order.len() != cases.len() {
            return Err(Error::invalid("OpSwitch is not structured: its cases fall through in a circle"));
        }
        Ok(order)
    }

    /// Walks the case's own blocks, skipping nested constructs, until it meets another case.
    fn falls_to(&mut self, case: u32, as_case: impl Fn(u32) -> Option<usize>) -> Result<Option<usize>, Error> {
        let mut next = Some(case);
        while let Some(label) = next.take() {
            self.lifter.budget.spend(1, "following a case that branches in a circle")?;
            let block = *self.block(label)?;
            let instruction = self.lifter.at(if block.merge != 0 { block.merge } else { block.terminator });
            let targets = match instruction.code() {
                Code::Branch | Code::SelectionMerge | Code::LoopMerge => 0..1,
                Code::BranchConditional => 1..3,
                _ => 0..0,
            };
            for &target in instruction.operand_words().get(targets).unwrap_or_default() {
                if let Some(position) = as_case(target) {
                    return Ok(Some(position));
                }
                if self.block(target)?.reserved == 0 {
                    next = Some(target);
                }
            }
        }
        Ok(None)
    }

    /// Starts the case on top of the stack. Those of this switch lie above `height`.
    pub(super) fn next_case(&mut self, frame: Frame, height: usize) -> Result<Step, Error> {
        let case = self.cases.pop().expect("the stack is above its height");
        let following = self.cases[height..].last().filter(|next| next.has_block).map_or(0, |next| next.label);
        let index = self.frames.len() - 1;
        self.top().exits[Exit::Fallthrough as usize] = (following, index);
        self.arguments.clear();
        if case.has_block {
            self.follow_edge(frame.header, case.label)?;
        }
        self.emit_with_arguments(if case.is_default { Op::Default } else { Op::Case }, &case.values, frame.offset)?;
        self.open_region();
        if !case.has_block {
            return self.branch(frame.header, case.label);
        }
        self.block(case.label)?.reserved -= 1;
        self.receive(Op::Param, case.label)?;
        Ok(Step::Goto { label: case.label, received: true })
    }
}

/// The distinct targets in order of appearance with the default last, and the position of each label.
fn targets(
    pairs: &[u32],
    bits: u8,
    mask: u64,
    default: u32,
) -> Result<(Vec<CaseTarget>, FxHashMap<u32, usize>), Error> {
    let width = if bits > 32 { 3 } else { 2 };
    if !pairs.len().is_multiple_of(width) {
        return Err(Error::invalid("the labels of OpSwitch are not as wide as its selector"));
    }
    let (mut cases, mut positions, mut seen) = (Vec::new(), FxHashMap::default(), FxHashSet::default());
    let mut case_of = |label: u32, cases: &mut Vec<CaseTarget>| {
        *positions.entry(label).or_insert_with(|| {
            cases.push(CaseTarget { label, is_default: label == default, ..CaseTarget::default() });
            cases.len() - 1
        })
    };
    for pair in pairs.chunks_exact(width) {
        let value = (u64::from(pair[0]) | u64::from(pair[1]) << 32) & mask;
        if !seen.insert(value) {
            return Err(Error::invalid(format!("OpSwitch has two cases for the value {value}")));
        }
        let position = case_of(pair[width - 1], &mut cases);
        cases[position].values.extend([Operand::Literal(value as u32), Operand::Literal((value >> 32) as u32)]);
    }
    case_of(default, &mut cases);
    Ok((cases, positions))
}
