//! A typed, structured, target-independent IR: build a shader once, and get it for every target.
//!
//! ```
//! use spirula::grammar::ExecutionModel;
//! use spirula::ir::{Builder, Type};
//! use spirula::{Options, Target};
//!
//! let mut b = Builder::new();
//! let vec4 = b.vector(Type::F32, 4)?;
//! let (tint, color) = (b.input("tint", 0, vec4)?, b.output("color", 0, vec4)?);
//! let main = b.entry_point("main", ExecutionModel::Fragment)?;
//! b.begin(main)?;
//! let bright = b.load(&tint)?;
//! let dim = b.mul(bright, 0.5)?;
//! b.store(&color, dim)?;
//! b.end()?;
//! let module = b.finish()?;
//! let glsl = module.translate(&Options::new(Target::Glsl))?;
//! assert!(glsl.text().unwrap().contains("color = tint * 0.5;"));
//! # Ok::<(), spirula::Error>(())
//! ```
//!
//! `docs/ir.md` explains regions, exits and places.

mod builder;
mod handles;
mod type_info;

use std::fmt;

use spirula_binary::Binary;
use spirula_grammar::{ExecutionModel, StorageClass};
use spirula_ir as inner;

use crate::convert::translate_ir;
use crate::error::public_error;
use crate::{Error, Options, Output};
pub use builder::{Builder, Exit, Image, Layout, Operator, Place};
pub use handles::{Function, Operand, Operation, Type, Value};
pub use type_info::{Member, TypeInfo, TypeKind};

/// A whole program in the IR. It displays as the text form, which [`parse`](Self::parse) reads back.
#[derive(Clone, Debug)]
pub struct Module {
    owner: handles::Owner,
    module: inner::Module,
    origin: Origin,
}

/// What the module's offsets point into.
#[derive(Clone, Debug)]
enum Origin {
    Built,
    Binary(Binary<'static>),
    Text(String),
}

/// A variable outside any function.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Global<'a> {
    /// Its name, which may be empty.
    pub name: &'a str,
    /// The memory that it lies in.
    pub class: StorageClass,
    /// The type of its contents.
    pub ty: TypeInfo<'a>,
}

impl Module {
    /// Lifts a SPIR-V shader, as words or as assembly. Its structure, scopes and types are checked on the way.
    pub fn lift(input: &[u8]) -> Result<Self, Error> {
        let binary = crate::read(input)?;
        let module = inner::lift(&binary, &inner::LiftOptions::default());
        let module = module.map_err(|error| public_error(&error).locate(&binary))?;
        Ok(Self { owner: builder::new_owner(), module, origin: Origin::Binary(binary.into_owned()) })
    }

    /// Reads the text form, and verifies the module.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let module = inner::parse(text).map_err(|error| Error::in_assembly(error.first(), text.as_bytes()))?;
        Ok(Self { owner: builder::new_owner(), module, origin: Origin::Text(text.to_owned()) })
    }

    /// Every rule of the IR that the module breaks. Only a [lifted](Self::lift) one can break any, such as a rule of
    /// its stage. Vulkan's rules on layouts, locations and bindings are not among them.
    pub fn verify(&self) -> Vec<Error> {
        inner::verify(&self.module).iter().map(|error| self.locate(error)).collect()
    }

    /// Translates the module as [`convert`](crate::convert) does.
    pub fn translate(&self, options: &Options) -> Result<Output, Error> {
        translate_ir(&mut self.module.clone(), options).map_err(|error| self.locate(&error))
    }

    /// The name and stage of each entry point.
    pub fn entry_points(&self) -> impl ExactSizeIterator<Item = (&str, ExecutionModel)> {
        self.module.entry_points.iter().map(|entry| (self.module.string(entry.name), entry.stage))
    }

    /// Each variable outside functions, in the order of declaration.
    pub fn globals(&self) -> impl ExactSizeIterator<Item = Global<'_>> {
        let module = &self.module;
        module.globals.iter().map(move |(global, data)| Global {
            name: module.string(data.name),
            class: module.global_class(global),
            ty: TypeInfo { module, owner: self.owner, ty: module.contents(global) },
        })
    }

    fn locate(&self, error: &inner::Error) -> Error {
        match &self.origin {
            Origin::Binary(binary) => public_error(error).locate(binary),
            Origin::Text(text) if error.offset().is_some() => crate::ir_text::locate(error, text),
            _ => plain_error(error),
        }
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&inner::print(&self.module))
    }
}

/// An error without the advice that suits a module from a file.
fn plain_error(error: &inner::Error) -> Error {
    Error::new(public_error(error).kind(), error.message(), None, error.help())
}
