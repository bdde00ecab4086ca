//! The one function of a shader as scalar instructions of LLVM, with the constants and globals that they use.

mod builder;
mod intrinsics;
mod operators;
mod types;

pub(crate) use builder::Builder;
pub(crate) use intrinsics::{Dx, Effect};
pub(crate) use operators::Val;
pub(crate) use types::{Definition, Space, Ty, Types};

/// A constant, a global, a label or an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Id(u32);

impl Id {
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// With the bitcode's numbers. Floats use the first three and `Divide`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    DivideUnsigned,
    Divide,
    RemainderUnsigned,
    Remainder,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    And,
    Or,
    Xor,
}

/// With the bitcode's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cast {
    Truncate,
    ZeroExtend,
    SignExtend,
    FloatToUnsigned,
    FloatToSigned,
    UnsignedToFloat,
    SignedToFloat,
    Narrow,
    Widen,
    Bits = 11,
}

/// With the bitcode's numbers. A comparison of floats is any union of the outcomes that make it true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Predicate(pub(crate) u8);

impl Predicate {
    pub(crate) const FLOAT_EQUAL: Self = Self(1);
    pub(crate) const FLOAT_GREATER: Self = Self(2);
    pub(crate) const FLOAT_LESS: Self = Self(4);
    pub(crate) const UNORDERED: Self = Self(8);
    pub(crate) const EQUAL: Self = Self(32);
    pub(crate) const NOT_EQUAL: Self = Self(33);
    pub(crate) const ABOVE: Self = Self(34);
    pub(crate) const NOT_BELOW: Self = Self(35);
    pub(crate) const BELOW: Self = Self(36);
    pub(crate) const NOT_ABOVE: Self = Self(37);
    pub(crate) const GREATER: Self = Self(38);
    pub(crate) const NOT_LESS: Self = Self(39);
    pub(crate) const LESS: Self = Self(40);
    pub(crate) const NOT_GREATER: Self = Self(41);

    pub(crate) const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// The bits of a number, or all zeros of any type.
    Constant(u64),
    Undefined,
    /// A constant made of its operands.
    Aggregate,
    /// The address of an array. Its operand, if any, is its initializer.
    Global {
        is_written: bool,
    },
    /// Starts a block.
    Label,
    Binary(Binary),
    Compare(Predicate),
    Cast(Cast),
    /// Operands: the condition, then the values for true and for false.
    Select,
    Extract(u8),
    /// With the type of its overload. The first operand is the operation's number.
    Call(Dx, Ty),
    /// Operands: each value, then the label that it comes from.
    Phi,
    /// The address of an array on the stack. Its operand is the constant 1.
    Allocate,
    /// Operands: the address of an array, the constant 0, and an index.
    Element,
    Load,
    /// Operands: the address, then the value.
    Store,
    /// With the bitcode's number of the operation.
    Atomic(u8),
    /// Operands: the address, the expected value and the new one.
    CompareExchange,
    Jump,
    /// Operands: the condition, then the labels for true and for false.
    Branch,
    /// Operands: the selector, the default's label, then each constant with its label.
    Switch,
    Return,
}

impl Op {
    /// Whether it stays although nothing uses its value.
    #[inline]
    fn is_root(self) -> bool {
        match self {
            Self::Call(dx, _) => matches!(dx.effect(), Effect::Anything | Effect::Barrier) && !dx.is_of_waves(),
            Self::Label | Self::Store | Self::Atomic(_) | Self::CompareExchange => true,
            _ => matches!(self, Self::Jump | Self::Branch | Self::Switch | Self::Return),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub(crate) op: Op,
    pub(crate) ty: Ty,
    /// Whether floats have to be computed as written.
    pub(crate) is_precise: bool,
    start: u32,
    length: u32,
    /// The region of control flow that it stands in.
    region: u32,
}

#[derive(Default)]
pub(crate) struct Code {
    pub(crate) types: Types,
    /// A constant comes after its parts.
    pub(crate) nodes: Vec<Node>,
    operands: Vec<Id>,
    /// The labels and instructions. Only a phi uses a later instruction.
    pub(crate) order: Vec<Id>,
}

impl Code {
    #[inline]
    pub(crate) fn node(&self, id: Id) -> &Node {
        &self.nodes[id.index()]
    }

    #[inline]
    pub(crate) fn operands(&self, id: Id) -> &[Id] {
        let node = self.node(id);
        &self.operands[node.start as usize..][..node.length as usize]
    }

    /// The bits of a constant number.
    #[inline]
    pub(crate) fn bits(&self, id: Id) -> Option<u64> {
        if let Op::Constant(bits) = self.node(id).op { Some(bits) } else { None }
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = Id> + use<> {
        (0..self.nodes.len() as u32).map(Id)
    }

    /// Makes a node without placing it.
    #[inline]
    pub(crate) fn add(&mut self, op: Op, ty: Ty, operands: &[Id]) -> Id {
        let (start, length) = (self.operands.len() as u32, operands.len() as u32);
        self.operands.extend_from_slice(operands);
        self.nodes.push(Node { op, ty, is_precise: false, start, length, region: 0 });
        Id(self.nodes.len() as u32 - 1)
    }

    /// Takes out the instructions that no effect depends on, and tells for each node whether it is still used.
    pub(crate) fn sweep(&mut self) -> Vec<bool> {
        let mut is_live = vec![false; self.nodes.len()];
        let mut pending: Vec<_> = self.order.iter().copied().filter(|&id| self.node(id).op.is_root()).collect();
        pending.iter().for_each(|id| is_live[id.index()] = true);
        while let Some(id) = pending.pop() {
            pending.extend(self.operands(id).iter().filter(|it| !std::mem::replace(&mut is_live[it.index()], true)));
        }
        self.order.retain(|id| is_live[id.index()]);
        is_live
    }
}
