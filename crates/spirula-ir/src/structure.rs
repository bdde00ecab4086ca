//! Reads the tree of regions out of a body's flat order.

use crate::{Body, Exit, Local, Op, Operand, When};

/// The parts of an exit.
#[derive(Clone, Copy, Debug)]
pub struct ExitView<'a> {
    /// Where it goes.
    pub exit: Exit,
    /// The condition, and the value of it for which the exit is taken.
    pub condition: Option<(Operand, bool)>,
    /// The values that it passes.
    pub arguments: &'a [Operand],
}

impl Body {
    /// The parts of an instruction that is an exit.
    #[inline]
    pub fn as_exit(&self, local: Local) -> Option<ExitView<'_>> {
        let Op::Exit(exit, when) = self[local].op else { return None };
        let operands = self.operands(local);
        Some(match operands.split_first() {
            Some((&condition, arguments)) if when != When::Always => {
                ExitView { exit, condition: Some((condition, when == When::True)), arguments }
            }
            _ => ExitView { exit, condition: None, arguments: operands },
        })
    }

    /// The first values of the parameters of a `Loop`, `Case` or `Default`.
    pub fn initial_values(&self, local: Local) -> &[Operand] {
        let operands = self.operands(local);
        &operands[operands.iter().take_while(|operand| !operand.is_value()).count()..]
    }

    /// The labels of a `Case` or `Default`, zero-extended.
    pub fn case_labels(&self, local: Local) -> impl Iterator<Item = u64> {
        let pairs = self.operands(local).as_chunks().0.iter();
        pairs.map_while(|[low, high]| Some(u64::from(low.literal()?) | u64::from(high.literal()?) << 32))
    }

    /// The `Param`s or `Result`s that follow the marker at `position`.
    pub fn receivers(&self, position: usize) -> &[Local] {
        let rest = &self.order[position + 1..];
        &rest[..rest.iter().take_while(|&&local| matches!(self[local].op, Op::Param | Op::Result)).count()]
    }
}

/// Links between the positions of a well-formed body's markers and exits.
#[derive(Clone, Debug, Default)]
pub struct Structure {
    /// For a marker, the construct's next marker, and for its `End`, the first. For an exit, the marker that starts
    /// the construct or, for a fallthrough, the case.
    links: Vec<u32>,
    /// For a construct's first marker, its `End`.
    ends: Vec<u32>,
    open: Vec<Open>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Open {
    first: u32,
    latest: u32,
    nearest_loop: u32,
    nearest_switch: u32,
}

impl Structure {
    /// The structure of a body.
    pub fn new(body: &Body) -> Self {
        let mut structure = Self::default();
        structure.compute(body);
        structure
    }

    /// Starts over for another body, keeping the memory.
    pub fn compute(&mut self, body: &Body) {
        self.links.resize(body.order.len(), 0);
        self.ends.resize(body.order.len(), 0);
        self.open.clear();
        let mut top = Open::default();
        for (position, &local) in body.order.iter().enumerate() {
            let (op, here) = (body[local].op, position as u32);
            // This spares most instructions a jump that is hard to guess.
            if matches!(op, Op::Core(_) | Op::Std(_)) {
                continue;
            }
            match op {
                Op::If | Op::Switch | Op::Loop => {
                    self.open.push(top);
                    top.nearest_loop = if op == Op::Loop { here } else { top.nearest_loop };
                    top.nearest_switch = if op == Op::Switch { here } else { top.nearest_switch };
                    (top.first, top.latest) = (here, here);
                }
                Op::Else | Op::Case | Op::Default | Op::Continuing => {
                    self.links[top.latest as usize] = here;
                    top.latest = here;
                }
                Op::End => {
                    self.links[top.latest as usize] = here;
                    self.links[position] = top.first;
                    self.ends[top.first as usize] = here;
                    top = self.open.pop().unwrap_or_default();
                }
                Op::Exit(Exit::Yield, _) => self.links[position] = top.first,
                Op::Exit(Exit::Fallthrough, _) => self.links[position] = top.latest,
                Op::Exit(Exit::Leave, _) => self.links[position] = top.nearest_switch,
                Op::Exit(..) => self.links[position] = top.nearest_loop,
                _ => {}
            }
        }
    }

    /// The marker that ends the region which starts at the marker at `position`.
    #[inline]
    pub fn next_marker(&self, position: usize) -> usize {
        self.links[position] as usize
    }

    /// The `End` of the construct that opens at `position`.
    #[inline]
    pub fn end(&self, position: usize) -> usize {
        self.ends[position] as usize
    }

    /// The start of the construct that the `End`, or the exit other than a fallthrough, at `position` belongs to.
    #[inline]
    pub fn construct(&self, position: usize) -> usize {
        self.links[position] as usize
    }

    /// The marker after which the exit at `position` arrives.
    #[inline]
    pub fn destination(&self, position: usize, exit: Exit) -> usize {
        let start = self.links[position] as usize;
        match exit {
            Exit::Repeat => start,
            Exit::Continue | Exit::Fallthrough => self.next_marker(start),
            Exit::Yield | Exit::Leave | Exit::Break => self.end(start),
        }
    }
}
