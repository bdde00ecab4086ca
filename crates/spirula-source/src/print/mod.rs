//! What the printers share.
//!
//! A printer implements these traits, each with a few methods that spell things in its language, and gets the rest.
//!
//! | Trait | A printer gives | It gets |
//! |---|---|---|
//! | [`Print`] | Its page and what it prints | Lines, lists, refusals and warnings |
//! | [`Types`] | The name of a shape | Constructors and conversions |
//! | [`Constants`] | Constants | |
//! | [`Expressions`] | Operations | Values, conditions, calls and sign casts |
//! | [`Statements`] | Declarations, stores, cases and hints | Blocks, selections and loops |
//! | [`Naming`] | Its [`Symbols`], and subscripts | The names of module-level things, and the steps to a part |
//!
//! The tables that spell a thing also refuse it: the first refusal is kept and the text is thrown away, so no separate
//! check can disagree with the printer.

mod expressions;
mod operators;
mod page;
mod shapes;
mod signs;
mod statements;
mod symbols;
mod syntax;

use std::fmt::Display;

use spirula_ir::{Body, Error, Local, Module, Operand, Type, View};

use crate::names::Name;
use crate::plan::Plan;
pub(crate) use expressions::{Constants, Expressions};
pub(crate) use operators::{binary_operator, common_function, operand_sign};
pub(crate) use page::Page;
pub(crate) use shapes::{BOOL, Base, Encoding, FLOAT, INT, OTHER, Shape, Types, UINT};
pub(crate) use signs::{required_sign, wraps};
pub(crate) use statements::Statements;
pub(crate) use symbols::{Naming, Symbols, made};
pub(crate) use syntax::{Node, Precedence, opposite};

/// The traits, for their methods.
pub(crate) mod prelude {
    #[allow(unused_imports, reason = "not every printer calls each trait from outside its own file")]
    pub(crate) use super::{Constants as _, Expressions as _, Naming as _, Print as _, Statements as _, Types as _};
}

/// The first methods of [`Print`], for a printer with the usual fields.
macro_rules! accessors {
    ($a:lifetime) => {
        #[inline]
        fn page(&mut self) -> &mut $crate::print::Page {
            &mut self.state.out
        }

        #[inline]
        fn view(&self) -> spirula_ir::View<$a> {
            spirula_ir::View { module: self.module, body: self.body }
        }

        #[inline]
        fn plan(&self) -> &$a $crate::plan::Plan {
            self.plan
        }

        #[inline]
        fn name(&mut self, name: $crate::names::Name) {
            self.state.symbols.names.write(name, &mut self.state.out);
        }
    };
}
pub(crate) use accessors;

/// Writes a planned function, or the declarations around them, onto a page.
pub(crate) trait Print<'a>: Sized {
    fn page(&mut self) -> &mut Page;

    fn view(&self) -> View<'a>;

    fn plan(&self) -> &'a Plan;

    /// Writes an identifier.
    fn name(&mut self, name: Name);

    /// The error for something that no version of the language has.
    fn refusal(&self, feature: &dyn Display) -> Error;

    #[inline]
    fn module(&self) -> &'a Module {
        self.view().module
    }

    #[inline]
    fn body(&self) -> &'a Body {
        self.view().body
    }

    #[inline]
    fn type_of(&self, operand: Operand) -> Type {
        self.view().type_of(operand)
    }

    #[inline]
    fn node(&self, local: Local) -> Node<'a> {
        Node::of(self.body(), local)
    }

    /// The operation that is written in place of this operand.
    #[inline]
    fn inlined(&self, operand: Operand) -> Option<Node<'a>> {
        self.plan().inlined(self.body(), operand).map(|(local, _)| self.node(local))
    }

    #[inline]
    fn put(&mut self, text: &str) {
        self.page().put(text);
    }

    #[inline(always)]
    fn put_all<const N: usize>(&mut self, parts: [&str; N]) {
        for part in parts {
            self.put(part);
        }
    }

    /// A whole line, at the current depth.
    fn line(&mut self, text: impl Display) {
        use std::io::Write;
        self.page().indent();
        _ = writeln!(self.page().bytes, "{text}");
    }

    /// A line that opens a block.
    fn open(&mut self, head: impl Display) {
        self.line(format_args!("{head} {{"));
        self.page().depth += 1;
    }

    /// A closing brace, and then `end`.
    fn close(&mut self, end: &str) {
        self.page().close();
        self.put(end);
    }

    /// The text that `write` would write.
    fn spelled(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let start = self.page().bytes.len();
        write(self);
        self.page().take_from(start)
    }

    #[inline]
    fn group(&mut self, parenthesize: bool, inner: impl FnOnce(&mut Self)) {
        if parenthesize {
            self.page().char('(');
        }
        inner(self);
        if parenthesize {
            self.page().char(')');
        }
    }

    /// Writes `items` with commas between them.
    #[inline]
    fn commas<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            match index {
                0 => {}
                _ if self.is_too_long() => return,
                _ => self.put(", "),
            }
            write(self, item);
        }
    }

    /// Fails the translation if its text has grown past the limit.
    #[inline]
    fn is_too_long(&mut self) -> bool {
        self.page().is_too_long()
    }

    /// Fails the translation, unless an earlier refusal has.
    #[cold]
    fn fail(&mut self, error: Error) {
        self.page().fail(error);
    }

    /// Fails on something that no version of the language has.
    #[cold]
    fn refuse(&mut self, feature: impl Display) {
        if !self.page().has_failed() {
            self.fail(self.refusal(&feature));
        }
    }

    /// Tells the caller of something that the text alone does not get right.
    #[cold]
    fn warn(&mut self, warning: impl AsRef<str>) {
        self.page().warn(warning.as_ref());
    }
}
