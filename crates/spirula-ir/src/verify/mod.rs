//! Checks every invariant of the IR, whoever made the module.
//!
//! Each step relies on those before it. Handles and the order of declarations come first, because no query on a module
//! is safe without them; a fault there ends the check. Any other fault is reported, and the check goes on.

mod body;
mod declarations;
mod handles;
mod stages;

use std::fmt::Write;

use crate::{Error, ErrorKind, Func, Module, Operand, Symbol};

/// After this many errors, the verifier gives up.
const MAX_ERRORS: usize = 1000;

/// Every rule of the IR that the module breaks; none if it is sound.
///
/// Each error names its function and instruction or its declaration, and carries that one's offset.
pub fn verify(module: &Module) -> Vec<Error> {
    run(module, true)
}

/// The part of [`verify`] that holds for whatever [`lift`](crate::lift) accepts: structure, scopes and types.
///
/// It leaves out recursion, the rules of stages and entry points, the ways out of a continuing region, and those rules of
/// SPIR-V that no translation depends on.
pub fn verify_form(module: &Module) -> Vec<Error> {
    run(module, false)
}

fn run(module: &Module, strict: bool) -> Vec<Error> {
    let mut verifier = Verifier { module, strict, errors: Vec::new(), checked_decorations: Vec::new() };
    verifier.module_handles();
    if verifier.errors.is_empty() {
        verifier.declaration_order();
    }
    if verifier.errors.is_empty() {
        verifier.declarations();
        let readable: Vec<_> = module.functions.keys().map(|function| verifier.function(function)).collect();
        if strict {
            verifier.reachable_code(&readable);
        }
    }
    verifier.errors
}

struct Verifier<'a> {
    module: &'a Module,
    /// Whether to check more than the form.
    strict: bool,
    errors: Vec<Error>,
    /// Lists of decorations can be shared, and each is checked once.
    checked_decorations: Vec<bool>,
}

/// What an error is about.
#[derive(Clone, Copy)]
enum Site {
    Module,
    /// A type, constant, global or function.
    Declaration(Operand),
    EntryPoint(usize),
    /// A position in a function's order.
    Instruction(Func, usize),
}

impl Verifier<'_> {
    fn is_full(&self) -> bool {
        self.errors.len() > MAX_ERRORS
    }

    #[inline]
    fn check(&mut self, site: Site, outcome: Result<(), Error>) {
        if let Err(error) = outcome {
            self.report(site, &error);
        }
    }

    #[inline]
    fn require(&mut self, site: Site, holds: bool, rule: &str) {
        if !holds {
            self.fail(site, rule);
        }
    }

    #[cold]
    fn fail(&mut self, site: Site, rule: impl Into<String>) {
        self.report(site, &Error::invalid(rule));
    }

    #[cold]
    fn report(&mut self, site: Site, error: &Error) {
        if self.errors.len() == MAX_ERRORS {
            self.errors.push(Error::limit(format!("there are more than {MAX_ERRORS} errors")));
        }
        if self.is_full() {
            return;
        }
        let (place, offset) = self.describe(site);
        let message = format!("{} (in {place})", error.message());
        let located = if error.kind() == ErrorKind::Limit { Error::limit(message) } else { Error::invalid(message) };
        self.errors.push(error.help().into_iter().fold(located, Error::with_help).at(offset));
    }

    /// The site in words, and its offset. Only the site's own handle has to be sound.
    fn describe(&self, site: Site) -> (String, u32) {
        let module = self.module;
        let (noun, name, index, offset) = match site {
            Site::EntryPoint(index) => {
                let entry = &module.entry_points[index];
                ("entry point", entry.name, index, entry.offset)
            }
            Site::Instruction(function, position) => {
                let (mut place, mut offset) = self.describe(Site::Declaration(Operand::Function(function)));
                let body = &module.functions[function].body;
                _ = write!(place, ", instruction {position}");
                if let Some(&local) = body.order.get(position).filter(|local| local.index() < body.local_count()) {
                    _ = write!(place, ": {}", body[local].op);
                    offset = Some(body.notes(local).offset).filter(|&own| own != 0).unwrap_or(offset);
                }
                return (place, offset);
            }
            Site::Declaration(Operand::Type(ty)) => {
                let name = module.as_struct(ty).map_or(Symbol::EMPTY, |definition| definition.name);
                ("type", name, ty.index(), module.type_offset(ty))
            }
            Site::Declaration(Operand::Constant(it)) => {
                ("constant", module.constants[it].name, it.index(), module.constants[it].offset)
            }
            Site::Declaration(Operand::Global(it)) => {
                ("global", module.globals[it].name, it.index(), module.globals[it].offset)
            }
            Site::Declaration(Operand::Function(it)) => {
                ("function", module.functions[it].name, it.index(), module.functions[it].offset)
            }
            _ => return ("the module".into(), 0),
        };
        if name == Symbol::EMPTY || !self.has_string(name) {
            return (format!("{noun} {index}"), offset);
        }
        let name: String = module.string(name).chars().take(80).collect();
        (format!("{noun} `{}`", name.escape_debug()), offset)
    }
}
