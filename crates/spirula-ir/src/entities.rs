//! The `u32` handles of the IR, and the operand that can hold any of them.

macro_rules! entities {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u32);
        cranelift_entity::entity_impl!($name, $prefix);

        impl $name {
            /// Its position in its arena, for side tables.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

entities! {
    /// An interned type: equal handles mean equal types.
    Type "type";
    /// The identity and members of a struct type.
    StructId "struct";
    /// A constant, a specialization constant, or a piece of module-level debug information.
    Constant "constant";
    /// A module-level variable. As a value, it is a pointer.
    Global "global";
    /// A function.
    Func "func";
    /// An instruction of one function, and the value that it gives.
    Local "local";
    /// A string.
    Symbol "symbol";
    /// A list of operands outside any function.
    List "list";
    /// A list of decorations.
    Decorations "decorations";
    /// A place in a source file.
    LineId "line";
}

impl Symbol {
    /// The empty string, which also stands for "no name".
    pub const EMPTY: Self = Self(0);
}

impl List {
    /// The list with no operands.
    pub const EMPTY: Self = Self(0);
}

impl Decorations {
    /// The list with no decorations.
    pub const NONE: Self = Self(0);
}

impl LineId {
    /// No known place.
    pub const NONE: Self = Self(0);
}

/// One operand of an instruction, a constant, a decoration or an execution mode.
///
/// Operands stand in SPIR-V's order, less the result type and result. Enumerants and masks are literals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// The value of an instruction in the same function.
    Local(Local),
    /// A constant.
    Constant(Constant),
    /// The address of a global.
    Global(Global),
    /// A function to call.
    Function(Func),
    /// A type.
    Type(Type),
    /// A string that SPIR-V refers to by id.
    String(Symbol),
    /// A string that SPIR-V holds in place, or the name of an extended instruction set.
    Text(Symbol),
    /// One word of a number, an enumerant or a mask.
    Literal(u32),
}

impl Operand {
    /// Whether it is something with a type: a local, a constant or a global.
    #[inline]
    pub fn is_value(self) -> bool {
        matches!(self, Self::Local(_) | Self::Constant(_) | Self::Global(_))
    }

    /// The local, if it is one.
    #[inline]
    pub fn local(self) -> Option<Local> {
        if let Self::Local(local) = self { Some(local) } else { None }
    }

    /// The constant, if it is one.
    #[inline]
    pub fn constant(self) -> Option<Constant> {
        if let Self::Constant(constant) = self { Some(constant) } else { None }
    }

    /// The number that it holds, whatever it is.
    #[inline(always)]
    pub(crate) fn word(self) -> u32 {
        match self {
            Self::Local(Local(word))
            | Self::Constant(Constant(word))
            | Self::Global(Global(word))
            | Self::Function(Func(word))
            | Self::Type(Type(word))
            | Self::String(Symbol(word))
            | Self::Text(Symbol(word))
            | Self::Literal(word) => word,
        }
    }

    /// The literal word, if it is one.
    #[inline]
    pub fn literal(self) -> Option<u32> {
        if let Self::Literal(word) = self { Some(word) } else { None }
    }
}

impl From<Local> for Operand {
    #[inline]
    fn from(local: Local) -> Self {
        Self::Local(local)
    }
}

impl From<Constant> for Operand {
    #[inline]
    fn from(constant: Constant) -> Self {
        Self::Constant(constant)
    }
}

impl From<Global> for Operand {
    #[inline]
    fn from(global: Global) -> Self {
        Self::Global(global)
    }
}
