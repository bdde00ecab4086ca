//! Makes values lexically scoped.
//!
//! SPIR-V lets any instruction use a value that dominates it. The IR only lets a value leave its region on an exit.
//! Where a use lies outside its value's region, the outermost construct in between gets one more result (or a
//! continuing region one more parameter), and each exit to there passes the value, which may repeat the process further
//! in. Pointers and handles cannot cross that way, so they are computed again at the use from exported indices.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use spirula_grammar::{Code, StorageClass};

use crate::limits::{Budget, MAX_OPERANDS, MAX_POINTER_CHAIN};
use crate::{Body, Error, Local, Module, Op, Operand, Structure, View};

const TASK: &str = "passing values out of their constructs";

/// Rewrites every use outside its value's region. `earlier_copies` links the copies of an instruction that was lifted
/// more than once, from each to the one before.
pub(crate) fn close_scopes(
    module: &Module,
    body: &mut Body,
    earlier_copies: &FxHashMap<Local, Local>,
    budget: &mut Budget,
) -> Result<(), Error> {
    let mut scopes = Scopes::new(module, body, earlier_copies, budget);
    for position in 0..scopes.body.order.len() {
        let user = scopes.body.order[position];
        let is_hidden = |it: &Operand| it.local().is_some_and(|value| scopes.is_hidden(value, position));
        if !scopes.body.operands(user).iter().any(is_hidden) {
            continue;
        }
        let offset = scopes.body.notes(user).offset;
        scopes.fix_operands(user, position, 0).map_err(|error| error.at(offset))?;
        while let Some((marker, value)) = scopes.pending.pop_front() {
            scopes.pass_on_exits(marker, value).map_err(|error| error.at(offset))?;
        }
    }
    scopes.finish()
}

/// A region, or the part of a loop in which its parameters are visible.
#[derive(Clone, Copy)]
struct Region {
    /// The position of the marker that closes it.
    end: usize,
    /// The position of its construct's first marker.
    construct: usize,
    parent: usize,
    depth: usize,
    /// An ancestor, chosen so that any other is a logarithmic number of jumps and steps away.
    jump: usize,
}

impl Region {
    fn new(regions: &[Self], end: usize, construct: usize, parent: usize) -> Self {
        let above = regions[parent];
        let far = regions[above.jump];
        let jump = if above.depth - far.depth == far.depth - regions[far.jump].depth { far.jump } else { parent };
        Self { end, construct, parent, depth: above.depth + 1, jump }
    }
}

struct Scopes<'a> {
    module: &'a Module,
    body: &'a mut Body,
    earlier_copies: &'a FxHashMap<Local, Local>,
    budget: &'a mut Budget,
    structure: Structure,
    regions: Vec<Region>,
    /// The position and region of each instruction. A new one shares those of its neighbour.
    places: Vec<(usize, usize)>,
    /// The position of each exit, after that of the marker where it arrives. In order.
    arrivals: Vec<(usize, usize)>,
    exports: FxHashMap<(usize, Local), Local>,
    /// Exports whose exits do not pass them yet. First in, first out keeps arguments in their receivers' order.
    pending: VecDeque<(usize, Local)>,
    /// New instructions, to stand before a position.
    insertions: Vec<(usize, Local)>,
    /// New arguments of the exit at a position.
    arguments: Vec<(usize, Operand)>,
    /// How many parameters or results follow each marker that has got more.
    receivers: FxHashMap<usize, usize>,
}

impl<'a> Scopes<'a> {
    fn new(
        module: &'a Module,
        body: &'a mut Body,
        earlier_copies: &'a FxHashMap<Local, Local>,
        budget: &'a mut Budget,
    ) -> Self {
        let structure = Structure::new(body);
        let (mut regions, mut arrivals) = (Vec::with_capacity(16), Vec::with_capacity(16));
        regions.push(Region { end: usize::MAX, construct: 0, parent: 0, depth: 0, jump: 0 });
        let mut places = Vec::with_capacity(body.local_count() + 8);
        places.resize(body.local_count(), (0, 0));
        let (mut current, mut parameter_region) = (0, 0);
        for (position, &local) in body.order.iter().enumerate() {
            let op = body[local].op;
            if matches!(op, Op::Core(_) | Op::Std(_)) {
                places[local.index()] = (position, current);
                continue;
            }
            if op.opens_construct() || op.separates_regions() {
                let outer = regions[current];
                let (construct, parent) =
                    if op.opens_construct() { (position, current) } else { (outer.construct, outer.parent) };
                if op == Op::Loop {
                    regions.push(Region::new(&regions, structure.end(position), construct, parent));
                }
                regions.push(Region::new(&regions, structure.next_marker(position), construct, parent));
                current = regions.len() - 1;
                parameter_region = current - usize::from(op == Op::Loop);
            } else if op == Op::End {
                current = regions[current].parent;
            } else if let Op::Exit(exit, _) = op {
                arrivals.push((structure.destination(position, exit), position));
            }
            places[local.index()] = (position, if op == Op::Param { parameter_region } else { current });
        }
        arrivals.sort_unstable();
        Self {
            module,
            body,
            earlier_copies,
            budget,
            structure,
            regions,
            places,
            arrivals,
            exports: FxHashMap::default(),
            pending: VecDeque::new(),
            insertions: Vec::new(),
            arguments: Vec::new(),
            receivers: FxHashMap::default(),
        }
    }

    #[inline]
    fn is_hidden(&self, value: Local, position: usize) -> bool {
        self.regions[self.places[value.index()].1].end <= position
    }

    fn fix_operands(&mut self, user: Local, position: usize, depth: usize) -> Result<(), Error> {
        // What crosses an exit is a variable pointer already, and nothing can stand before a `Case`.
        let may_rebuild = matches!(self.body[user].op, Op::Core(_) | Op::Std(_));
        for index in 0..self.body.operands(user).len() {
            let Some(value) = self.body.operands(user)[index].local() else { continue };
            if !self.is_hidden(value, position) {
                continue;
            }
            let visible = if may_rebuild && self.must_rebuild(value) {
                self.rebuild(value, position, depth)?
            } else {
                self.export(value, position)?
            };
            self.body.operands_mut(user)[index] = visible.into();
        }
        Ok(())
    }

    fn must_rebuild(&self, value: Local) -> bool {
        let inst = self.body[value];
        match inst.op.code() {
            Code::AccessChain
            | Code::InBoundsAccessChain
            | Code::PtrAccessChain
            | Code::UntypedAccessChainKHR
            | Code::UntypedInBoundsAccessChainKHR
            | Code::BufferPointerEXT
            | Code::ImageTexelPointer
            | Code::SampledImage
            | Code::Image
            | Code::ConvertUToAccelerationStructureKHR => true,
            // Any other memory may hold another handle by the time of the use.
            Code::Load => {
                let pointer = View { module: self.module, body: self.body }.type_of(self.body.operands(value)[0]);
                self.module.storage_class(pointer) == Some(StorageClass::UniformConstant)
                    && self.module.is_handle(inst.ty)
            }
            // The phi of a copied block is a copy of something else each time.
            Code::CopyObject if self.earlier_copies.contains_key(&value) => self.module.is_handle(inst.ty),
            Code::CopyObject => self.module.is_handle(inst.ty) || self.module.storage_class(inst.ty).is_some(),
            _ => false,
        }
    }

    fn rebuild(&mut self, value: Local, position: usize, depth: usize) -> Result<Local, Error> {
        if depth >= MAX_POINTER_CHAIN {
            return Err(Error::limit(format!("a pointer takes more than {MAX_POINTER_CHAIN} instructions to compute")));
        }
        self.budget.spend(1 + self.body.operands(value).len(), TASK)?;
        let copy = self.body.duplicate(value);
        self.place_new_local(position);
        self.fix_operands(copy, position, depth + 1)?;
        self.insertions.push((position, copy));
        Ok(copy)
    }

    fn place_new_local(&mut self, neighbour: usize) {
        self.places.push(self.places[self.body.order[neighbour].index()]);
    }

    /// A value that is visible at `position` and equal to `value`, which was defined before it.
    fn export(&mut self, value: Local, position: usize) -> Result<Local, Error> {
        let mut region = self.regions[self.places[value.index()].1];
        if region.end > position {
            return Ok(value);
        }
        while self.regions[region.parent].end <= position {
            let far = self.regions[region.jump];
            region = if far.end <= position { far } else { self.regions[region.parent] };
        }
        let end = self.structure.end(region.construct);
        let (marker, op) = match self.body[self.body.order[region.end]].op {
            _ if position > end => (end, Op::Result),
            Op::Continuing => (region.end, Op::Param),
            _ => return Err(not_dominated()),
        };
        if let Some(&known) = self.exports.get(&(marker, value)) {
            return Ok(known);
        }
        let (inst, notes) = (self.body[value], *self.body.notes(value));
        let receiver = self.body.create(op, inst.ty, &[], crate::Notes { name: notes.name, ..notes.place() });
        self.place_new_local(marker);
        *self.body.flags_mut(receiver) = inst.flags - crate::Flags::NO_CONTRACTION;
        let existing = *self.receivers.entry(marker).or_insert_with(|| self.body.receivers(marker).len());
        self.insertions.push((marker + 1 + existing, receiver));
        self.exports.insert((marker, value), receiver);
        self.pending.push_back((marker, value));
        Ok(receiver)
    }

    fn pass_on_exits(&mut self, marker: usize, value: Local) -> Result<(), Error> {
        let [first, end] = [marker, marker + 1].map(|marker| self.arrivals.partition_point(|it| it.0 < marker));
        for index in first..end {
            let exit = self.arrivals[index].1;
            let mut copy = value;
            loop {
                self.budget.spend(1, TASK)?;
                if self.places[copy.index()].0 < exit {
                    break;
                }
                copy = *self.earlier_copies.get(&copy).ok_or_else(not_dominated)?;
            }
            let argument = self.export(copy, exit)?;
            self.arguments.push((exit, argument.into()));
        }
        Ok(())
    }

    fn finish(mut self) -> Result<(), Error> {
        self.arguments.sort_by_key(|argument| argument.0);
        for group in self.arguments.chunk_by(|a, b| a.0 == b.0) {
            let exit = self.body.order[group[0].0];
            let operands: Vec<_> =
                self.body.operands(exit).iter().copied().chain(group.iter().map(|it| it.1)).collect();
            if operands.len() > MAX_OPERANDS {
                return Err(Error::limit(format!("more than {MAX_OPERANDS} values leave one construct")));
            }
            self.body.set_operands(exit, &operands);
        }
        let body = &*self.body;
        self.insertions.sort_by_key(|&(position, local)| (position, !matches!(body[local].op, Op::Param | Op::Result)));
        let (mut order, mut copied) = (Vec::with_capacity(body.order.len() + self.insertions.len()), 0);
        for &(position, inserted) in &self.insertions {
            order.extend_from_slice(&body.order[std::mem::replace(&mut copied, position)..position]);
            order.push(inserted);
        }
        order.extend_from_slice(&body.order[copied..]);
        self.body.order = order;
        Ok(())
    }
}

fn not_dominated() -> Error {
    Error::invalid("an operand is not defined on every path to this instruction")
}
