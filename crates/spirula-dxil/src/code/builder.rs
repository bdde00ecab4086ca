//! Appends instructions, and makes each constant and each repeatable instruction once.

use std::cell::{RefCell, RefMut};
use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Code, Definition, Dx, Id, Op, Space, Ty, Types, Val};

/// It is shared, so that [values](Val) can be combined with operators.
pub(crate) struct Builder(RefCell<State>);

struct State {
    code: Code,
    /// What runs before everything else, and so can be used anywhere.
    prologue: Vec<Id>,
    is_in_prologue: bool,
    is_precise: bool,
    /// The label of the block that is being filled; `None` after a jump.
    block: Option<Id>,
    known: HashTable<(u32, Id)>,
    /// The `i32` constants that most operands are.
    small: [Option<Id>; 256],
    /// By region. What stands in one that is open dominates what comes next.
    is_open: Vec<bool>,
    regions: Vec<u32>,
}

impl State {
    #[inline]
    fn place(&mut self, op: Op, ty: Ty, operands: &[Id]) -> Id {
        let id = self.code.add(op, ty, operands);
        let node = &mut self.code.nodes[id.index()];
        node.is_precise = self.is_precise && ty.is_float();
        match op {
            Op::Constant(_) | Op::Undefined | Op::Aggregate => {}
            _ if self.is_in_prologue => self.prologue.push(id),
            _ => {
                node.region = self.regions.last().copied().unwrap_or(0);
                self.code.order.push(id);
            }
        }
        id
    }

    fn intern(&mut self, op: Op, ty: Ty, operands: &[Id]) -> Id {
        let is_precise = self.is_precise && ty.is_float() && !operands.is_empty();
        let hash = FxBuildHasher.hash_one((op, ty, is_precise, operands)) as u32;
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let code = &self.code;
        let is_same = |&(other, id): &(u32, Id)| {
            other == hash && (code.node(id).op, code.node(id).ty) == (op, ty) && code.operands(id) == operands
        };
        if let Ok(found) = self.known.find_entry(spread(hash), is_same) {
            let id = found.get().1;
            let node = code.node(id);
            if self.is_open[node.region as usize]
                && (node.region == 0 || !self.is_in_prologue)
                && (node.is_precise || !is_precise)
            {
                return id;
            }
            found.remove();
        }
        let id = self.place(op, ty, operands);
        self.known.insert_unique(spread(hash), (hash, id), |entry| spread(entry.0));
        id
    }
}

impl Builder {
    /// One with room for about this many instructions, in its first block.
    pub(crate) fn new(capacity: usize) -> Self {
        let code = Code {
            types: Types::default(),
            nodes: Vec::with_capacity(capacity),
            operands: Vec::with_capacity(3 * capacity),
            order: Vec::with_capacity(capacity),
        };
        let builder = Self(RefCell::new(State {
            code,
            prologue: Vec::new(),
            is_in_prologue: false,
            is_precise: false,
            block: None,
            known: HashTable::with_capacity(capacity.min(1 << 12)),
            small: [None; 256],
            is_open: vec![true],
            regions: Vec::new(),
        }));
        builder.open_region();
        builder.start(builder.label());
        builder
    }

    pub(crate) fn finish(self) -> Code {
        let State { mut code, prologue, .. } = self.0.into_inner();
        code.order.splice(1..1, prologue);
        code
    }

    /// How many nodes and operands there are.
    pub(crate) fn size(&self) -> usize {
        let state = self.0.borrow();
        state.code.nodes.len() + state.code.operands.len()
    }

    pub(crate) fn types(&self) -> RefMut<'_, Types> {
        RefMut::map(self.0.borrow_mut(), |state| &mut state.code.types)
    }

    #[inline]
    pub(super) fn read<T>(&self, ask: impl FnOnce(&Code) -> T) -> T {
        ask(&self.0.borrow().code)
    }

    #[inline]
    pub(super) fn value(&self, id: Id, ty: Ty) -> Val<'_> {
        Val { builder: self, id, ty }
    }

    /// An instruction that is made each time.
    #[inline]
    pub(crate) fn emit(&self, op: Op, ty: Ty, operands: &[Val<'_>]) -> Val<'_> {
        let operands: SmallVec<[_; 20]> = operands.iter().map(|it| it.id).collect();
        self.value(self.0.borrow_mut().place(op, ty, &operands), ty)
    }

    /// A constant, or an instruction for which an earlier one may stand.
    #[inline]
    pub(super) fn pure(&self, op: Op, ty: Ty, operands: &[Id]) -> Val<'_> {
        self.value(self.0.borrow_mut().intern(op, ty, operands), ty)
    }

    /// What follows has to keep IEEE 754's results, or need not.
    pub(crate) fn set_precise(&self, is_precise: bool) {
        self.0.borrow_mut().is_precise = is_precise;
    }

    /// Has `make` append to the start of the function. It may only use constants and what it makes.
    pub(crate) fn in_prologue<T>(&self, make: impl FnOnce() -> T) -> T {
        let before = std::mem::replace(&mut self.0.borrow_mut().is_in_prologue, true);
        let made = make();
        self.0.borrow_mut().is_in_prologue = before;
        made
    }

    /// The low bits of `bits` as a number of this type.
    pub(crate) fn constant(&self, ty: Ty, bits: u64) -> Val<'_> {
        let (bits, mut state) = (bits & ty.mask(), self.0.borrow_mut());
        let is_small = ty == Ty::I32 && bits < 256;
        let known = state.small[bits as usize % 256].filter(|_| is_small);
        let id = known.unwrap_or_else(|| match is_small {
            true => {
                let id = state.code.add(Op::Constant(bits), ty, &[]);
                *state.small[bits as usize].insert(id)
            }
            false => state.intern(Op::Constant(bits), ty, &[]),
        });
        self.value(id, ty)
    }

    pub(crate) fn word(&self, number: u32) -> Val<'_> {
        self.constant(Ty::I32, number.into())
    }

    pub(crate) fn byte(&self, number: u32) -> Val<'_> {
        self.constant(Ty::I8, number.into())
    }

    pub(crate) fn truth(&self, value: bool) -> Val<'_> {
        self.constant(Ty::I1, value.into())
    }

    pub(crate) fn float(&self, ty: Ty, value: f64) -> Val<'_> {
        let bits = match ty {
            Ty::F16 => half::f16::from_f64(value).to_bits().into(),
            Ty::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        self.constant(ty, bits)
    }

    /// Only for the operands that an intrinsic ignores.
    pub(crate) fn undefined(&self, ty: Ty) -> Val<'_> {
        self.pure(Op::Undefined, ty, &[])
    }

    /// A constant array or struct.
    pub(crate) fn aggregate(&self, ty: Ty, parts: &[Val<'_>]) -> Val<'_> {
        if parts.iter().all(|it| it.bits() == Some(0)) {
            return self.constant(ty, 0);
        }
        self.pure(Op::Aggregate, ty, &parts.iter().map(|it| it.id).collect::<SmallVec<[_; 4]>>())
    }

    /// Calls the overload of an intrinsic for `overload`, or its only one for `void`.
    pub(crate) fn call(&self, dx: Dx, overload: Ty, result: Ty, arguments: &[Val<'_>]) -> Val<'_> {
        let number = self.word(dx as u32).id;
        let operands: SmallVec<[_; 20]> = [number].into_iter().chain(arguments.iter().map(|it| it.id)).collect();
        let (op, mut state) = (Op::Call(dx, overload), self.0.borrow_mut());
        let id =
            if dx.is_repeatable() { state.intern(op, result, &operands) } else { state.place(op, result, &operands) };
        self.value(id, result)
    }

    /// The address of a new array: a global if it is shared or has an initializer, and else on the stack.
    pub(crate) fn array(&self, element: Ty, count: u32, space: Space, initializer: Option<&[Val<'_>]>) -> Val<'_> {
        let array = self.types().intern(Definition::Array(count, element));
        let ty = self.types().pointer(array, space);
        if space == Space::Thread && initializer.is_none() {
            return self.in_prologue(|| self.emit(Op::Allocate, ty, &[self.word(1)]));
        }
        let initializer = initializer.map(|parts| self.aggregate(array, parts).id);
        let op = Op::Global { is_written: space == Space::Group };
        self.value(self.0.borrow_mut().code.add(op, ty, initializer.as_slice()), ty)
    }

    /// The address of an element. With `for_writing`, the array is no longer a constant.
    pub(crate) fn element(&self, array: Val<'_>, index: Val<'_>, for_writing: bool) -> Val<'_> {
        let ty = {
            let Code { types, nodes, .. } = &mut self.0.borrow_mut().code;
            if let Op::Global { is_written } = &mut nodes[array.id.index()].op {
                *is_written |= for_writing;
            }
            types.pointer(types.part(types.part(array.ty, 0), 0), types.space(array.ty))
        };
        self.pure(Op::Element, ty, &[array.id, self.word(0).id, index.id])
    }

    pub(crate) fn open_region(&self) {
        let state = &mut *self.0.borrow_mut();
        state.regions.push(state.is_open.len() as u32);
        state.is_open.push(true);
    }

    pub(crate) fn close_region(&self) {
        let state = &mut *self.0.borrow_mut();
        state.regions.pop().into_iter().for_each(|region| state.is_open[region as usize] = false);
    }

    /// Whether a value is known to dominate what comes next.
    pub(crate) fn is_visible(&self, value: Val<'_>) -> bool {
        let state = self.0.borrow();
        state.is_open[state.code.node(value.id).region as usize]
    }

    /// The label of a block that is yet to start.
    pub(crate) fn label(&self) -> Val<'_> {
        self.value(self.0.borrow_mut().code.add(Op::Label, Ty::VOID, &[]), Ty::VOID)
    }

    pub(crate) fn start(&self, label: Val<'_>) {
        let mut state = self.0.borrow_mut();
        state.code.order.push(label.id);
        state.block = Some(label.id);
    }

    /// Starts a block that has one edge, from `source`. If that is the jump just before, the two become one block.
    pub(crate) fn resume(&self, label: Val<'_>, source: Val<'_>) {
        let is_jump = |code: &Code, id| code.node(id).op == Op::Jump && code.operands(id) == [label.id];
        if !self.read(|code| code.order.last().is_some_and(|&last| is_jump(code, last))) {
            return self.start(label);
        }
        let mut state = self.0.borrow_mut();
        state.code.order.pop();
        state.block = Some(source.id);
    }

    /// Whether control can reach what comes next.
    #[inline]
    pub(crate) fn is_reachable(&self) -> bool {
        self.0.borrow().block.is_some()
    }

    /// Ends the block, and gives its label.
    pub(crate) fn end(&self, op: Op, operands: &[Val<'_>]) -> Val<'_> {
        self.emit(op, Ty::VOID, operands);
        self.value(self.0.borrow_mut().block.take().expect("only reachable code is lowered"), Ty::VOID)
    }

    /// Gives the phi of a loop's header its second value.
    pub(crate) fn complete(&self, phi: Val<'_>, value: Val<'_>, source: Val<'_>) {
        let code = &mut self.0.borrow_mut().code;
        let (node, start) = (&mut code.nodes[phi.id.index()], code.operands.len() as u32);
        code.operands.extend_from_within(node.start as usize..(node.start + node.length) as usize);
        code.operands.extend([value.id, source.id]);
        (node.start, node.length) = (start, node.length + 2);
    }

    /// A loop over the indices from `first` on and below `limit`, which carries one value. `body` must not branch.
    pub(crate) fn fold<'b>(
        &'b self,
        [first, limit, step]: [Val<'b>; 3],
        initial: Val<'b>,
        body: impl FnOnce(Val<'b>, Val<'b>) -> Val<'b>,
    ) -> Val<'b> {
        let [header, inside, after] = [(); 3].map(|()| self.label());
        let before = self.end(Op::Jump, &[header]);
        self.start(header);
        let [index, carried] = [first, initial].map(|it| self.emit(Op::Phi, it.ty, &[it, before]));
        self.end(Op::Branch, &[index.is_below(limit), inside, after]);
        self.start(inside);
        self.open_region();
        let (value, next) = (body(index, carried), index + step);
        let last = self.end(Op::Jump, &[header]);
        self.complete(index, next, last);
        self.complete(carried, value, last);
        self.close_region();
        self.start(after);
        carried
    }
}
