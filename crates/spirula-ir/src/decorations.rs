use spirula_grammar::{BuiltIn, Decoration};

use crate::{Decorations, List, Module, Operand, Type};

/// A decoration with its parameters.
///
/// Those that the IR understands are not stored this way: layout is part of a type, and `NonUniform`,
/// `NoContraction` and `RelaxedPrecision` on an instruction are its [`Flags`](crate::Flags).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decorated {
    /// Which decoration it is.
    pub kind: Decoration,
    /// Its parameters.
    pub operands: List,
}

/// The bit that stands for all the decorations from this number on.
const SHARED_BIT: u32 = 63;

#[inline]
fn bit(kind: Decoration) -> u64 {
    1 << kind.0.min(SHARED_BIT)
}

impl Module {
    /// Stores a list of decorations.
    pub fn add_decorations(&mut self, decorations: &[Decorated]) -> Decorations {
        decorations.iter().for_each(|&it| self.decorations.stage(it));
        self.add_staged_decorations()
    }

    /// Makes a list of the decorations that are in none.
    pub(crate) fn add_staged_decorations(&mut self) -> Decorations {
        let list = Decorations(self.decorations.push_staged());
        if list != Decorations::NONE {
            self.decoration_bits.push(self.decorations(list).iter().fold(0, |bits, it| bits | bit(it.kind)));
        }
        list
    }

    /// The decorations in a list.
    #[inline]
    pub fn decorations(&self, list: Decorations) -> &[Decorated] {
        self.decorations.get(list.0)
    }

    /// The parameters of the first decoration of this kind.
    #[inline]
    pub fn decoration(&self, list: Decorations, kind: Decoration) -> Option<&[Operand]> {
        self.may_have(list, kind).then(|| self.find_decoration(list, kind))?
    }

    /// Most questions are answered with no, and this spares them the search.
    #[inline]
    fn may_have(&self, list: Decorations, kind: Decoration) -> bool {
        self.decoration_bits[list.index()] & bit(kind) != 0
    }

    fn find_decoration(&self, list: Decorations, kind: Decoration) -> Option<&[Operand]> {
        self.decorations(list).iter().find(|it| it.kind == kind).map(|it| self.list(it.operands))
    }

    /// Whether the list has a decoration of this kind.
    #[inline]
    pub fn has_decoration(&self, list: Decorations, kind: Decoration) -> bool {
        self.may_have(list, kind) && (kind.0 < SHARED_BIT || self.find_decoration(list, kind).is_some())
    }

    /// The number that a decoration such as `Location` gives.
    #[inline]
    pub fn decoration_number(&self, list: Decorations, kind: Decoration) -> Option<u32> {
        self.decoration(list, kind)?.first()?.literal()
    }

    /// Whether a type is a struct with `Block` or `BufferBlock`.
    #[inline]
    pub fn is_block(&self, ty: Type) -> bool {
        let has = |kind| self.as_struct(ty).is_some_and(|it| self.has_decoration(it.decorations, kind));
        has(Decoration::Block) || has(Decoration::BufferBlock)
    }

    /// The built-in that the list names.
    #[inline]
    pub fn built_in(&self, list: Decorations) -> Option<BuiltIn> {
        self.decoration_number(list, Decoration::BuiltIn).map(BuiltIn)
    }
}
