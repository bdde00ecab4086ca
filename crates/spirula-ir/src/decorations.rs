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

impl Module {
    /// Stores a list of decorations.
    pub fn add_decorations(&mut self, decorations: &[Decorated]) -> Decorations {
        Decorations(self.decorations.push(decorations))
    }

    /// The decorations in a list.
    #[inline]
    pub fn decorations(&self, list: Decorations) -> &[Decorated] {
        self.decorations.get(list.0)
    }

    /// The parameters of the first decoration of this kind.
    #[inline]
    pub fn decoration(&self, list: Decorations, kind: Decoration) -> Option<&[Operand]> {
        self.decorations(list).iter().find(|it| it.kind == kind).map(|it| self.list(it.operands))
    }

    /// Whether the list has a decoration of this kind.
    #[inline]
    pub fn has_decoration(&self, list: Decorations, kind: Decoration) -> bool {
        self.decorations(list).iter().any(|it| it.kind == kind)
    }

    /// The number that a decoration such as `Location` gives.
    pub fn decoration_number(&self, list: Decorations, kind: Decoration) -> Option<u32> {
        self.decoration(list, kind)?.first()?.literal()
    }

    /// Whether a type is a struct with `Block` or `BufferBlock`.
    pub fn is_block(&self, ty: Type) -> bool {
        let has = |kind| self.as_struct(ty).is_some_and(|it| self.has_decoration(it.decorations, kind));
        has(Decoration::Block) || has(Decoration::BufferBlock)
    }

    /// The built-in that the list names.
    pub fn built_in(&self, list: Decorations) -> Option<BuiltIn> {
        self.decoration_number(list, Decoration::BuiltIn).map(BuiltIn)
    }
}
