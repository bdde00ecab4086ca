//! A struct for each instruction, with named and typed operands that borrow from the module.
//!
//! Making a view allocates nothing and needs no context. Words after the last known operand are left unread, since a
//! newer grammar may have added an operand.
//!
//! ```
//! use spirula_binary::view::{self, AnyView};
//! use spirula_binary::{Binary, Id};
//!
//! // OpName %1 "a"; %1 = OpTypeInt 32 0
//! let words = [0x0723_0203, 0x0001_0000, 0, 2, 0, 0x3_0005, 1, 0x61, 0x4_0015, 1, 32, 0];
//! let binary = Binary::from_words(&words)?;
//! for instruction in binary.instructions() {
//!     match instruction.any_view()? {
//!         AnyView::Name(view::Name { target, name, .. }) => println!("{target} is called {name}"),
//!         AnyView::TypeInt(int) => assert_eq!((int.result_id, int.width), (Id(1), 32)),
//!         _ => {}
//!     }
//! }
//! assert_eq!(binary.instructions().views::<view::TypeInt>().count(), 1);
//! # Ok::<(), spirula_binary::Error>(())
//! ```

pub mod operand;

use core::fmt;

use spirula_grammar::{self as g, Code};

use self::operand::{Cases, Enumerants, Literal, Operation};
use crate::typed::{Cursor, Read};
use crate::{
    Error, ErrorKind, IdMemorySemantics, IdRef, IdResult, IdResultType, IdScope, Instructions, LiteralString, Masked,
    Member, PhiSource, RawInstruction,
};

/// The view of one opcode.
pub trait View<'a>: Copy {
    /// That opcode.
    const CODE: Code;

    /// The instruction that it was read from.
    fn raw(&self) -> RawInstruction<'a>;

    #[doc(hidden)]
    fn read(raw: RawInstruction<'a>, cursor: &mut Cursor<'a>) -> Self;
}

/// Stands in a view's `Debug` output for words that the other fields already show.
#[derive(Clone, Copy)]
struct Origin<'a>(RawInstruction<'a>);

impl fmt::Debug for Origin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "word {}", self.0.offset())
    }
}

impl<'a> RawInstruction<'a> {
    /// Its operands by name. It fails if the opcode is another one or an operand is missing.
    #[inline]
    pub fn view<V: View<'a>>(self) -> Result<V, Error> {
        if self.code() != V::CODE {
            return Err(Error::at(self.offset(), ErrorKind::OtherOpcode { expected: V::CODE, found: self.code() }));
        }
        let mut cursor = Cursor::new(self.operand_words());
        let view = V::read(self, &mut cursor);
        if cursor.failed { Err(self.fault()) } else { Ok(view) }
    }

    /// The view for its opcode. It fails if an operand is missing.
    #[inline]
    pub fn any_view(self) -> Result<AnyView<'a>, Error> {
        let mut cursor = Cursor::new(self.operand_words());
        let view = AnyView::read(self, &mut cursor);
        if cursor.failed { Err(self.fault()) } else { Ok(view) }
    }

    /// Why a view of it could not be read.
    #[cold]
    fn fault(self) -> Error {
        let missing = || Error::at(self.offset(), ErrorKind::MissingOperand(self.code(), g::OperandKind::IdRef));
        self.for_each_operand(&(), |_| {}).err().unwrap_or_else(missing)
    }
}

impl<'a> Instructions<'a> {
    /// The views of the instructions that have the opcode of `V`.
    pub fn views<V: View<'a>>(self) -> impl Iterator<Item = Result<V, Error>> {
        self.filter(|instruction| instruction.code() == V::CODE).map(RawInstruction::view)
    }
}

macro_rules! instructions {
    ($($code:literal $name:ident $doc:literal $({ $($field_doc:literal $field:ident: $ty:ty),* })?,)*) => {
        $(
            #[doc = $doc]
            #[derive(Clone, Copy, Debug)]
            pub struct $name<'a> {
                $($(#[doc = $field_doc] pub $field: $ty,)*)?
                at: Origin<'a>,
            }

            impl<'a> View<'a> for $name<'a> {
                const CODE: Code = Code($code);

                #[inline]
                fn raw(&self) -> RawInstruction<'a> {
                    self.at.0
                }

                #[inline]
                fn read(raw: RawInstruction<'a>, _cursor: &mut Cursor<'a>) -> Self {
                    Self { $($($field: Read::read(_cursor),)*)? at: Origin(raw) }
                }
            }
        )*

        /// The view of any instruction.
        #[derive(Clone, Copy, Debug)]
        #[non_exhaustive]
        pub enum AnyView<'a> {
            $(#[doc = $doc] $name($name<'a>),)*
            /// An opcode that the grammar lacks.
            Unknown(RawInstruction<'a>),
        }

        impl<'a> AnyView<'a> {
            #[inline]
            fn read(raw: RawInstruction<'a>, cursor: &mut Cursor<'a>) -> Self {
                match raw.code().0 {
                    $($code => Self::$name(View::read(raw, cursor)),)*
                    _ => Self::Unknown(raw),
                }
            }

            /// The instruction that it was read from.
            #[inline]
            pub fn raw(&self) -> RawInstruction<'a> {
                match self {
                    $(Self::$name(view) => view.at.0,)*
                    Self::Unknown(raw) => *raw,
                }
            }
        }
    };
}

include!("../generated/views.rs");
