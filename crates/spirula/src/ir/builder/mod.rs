//! The builder's state, and the way between its handles and the module's own.

mod flow;
mod globals;
mod linkage;
mod operations;
mod operators;
mod place;
mod types;

use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;
use spirula_grammar::{BuiltIn, Code, Version};
use spirula_ir::{self as inner, View};

use super::handles::{EVERYONE, Function, Held, Operand, Owner, Type, Value};
use super::{Module, Origin, TypeInfo, plain_error};
use crate::{Error, ErrorKind};
pub use flow::Exit;
pub use operators::Operator;
pub use place::Place;
pub use types::{Image, Layout};

type Result<T = (), E = Error> = std::result::Result<T, E>;

/// The most operands that SPIR-V has room for in an instruction with a result.
const MAX_OPERANDS: usize = 0xffff - 3;

/// Builds a [`Module`], checking each step and working out the type of each result.
///
/// Declarations can be made at any time. Code goes to the end of the innermost open region: a `begin` method opens a
/// function or a construct, and [`end`](Self::end) closes it.
///
/// # Errors
///
/// A wrong type, a value that is out of scope or belongs to another function or builder, and a call that does not fit
/// the open region are each an [`ErrorKind::Invalid`]. The builder stays usable after one.
#[derive(Debug)]
pub struct Builder {
    owner: Owner,
    module: inner::Module,
    /// The code of the open function.
    body: inner::Body,
    /// The open function, then the open constructs.
    frames: Vec<flow::Frame>,
    /// The region of each local, as an index into `open`.
    regions: Vec<usize>,
    open: Vec<bool>,
    built_ins: FxHashMap<BuiltIn, Value>,
    layouters: FxHashMap<inner::Packing, inner::Layouter>,
    /// For each type that was laid out, the one that it was made from.
    logical: FxHashMap<inner::Type, inner::Type>,
}

impl Default for Builder {
    fn default() -> Self {
        Self::new()
    }
}

fn misuse(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Invalid, message, None, None)
}

fn require(holds: bool, rule: &str) -> Result {
    if holds { Ok(()) } else { Err(misuse(rule)) }
}

fn checked<T>(outcome: Result<T, inner::Error>) -> Result<T> {
    outcome.map_err(|error| plain_error(&error))
}

/// A number that no other module in this process has. It never reaches any output.
pub(super) fn new_owner() -> Owner {
    static NEXT: AtomicU64 = AtomicU64::new(EVERYONE + 1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Builder {
    /// A builder of an empty module.
    pub fn new() -> Self {
        let mut module = inner::Module::default();
        // The first version with storage buffers and subgroups.
        module.version = Version::new(1, 3);
        Self {
            owner: new_owner(),
            module,
            body: inner::Body::default(),
            frames: Vec::new(),
            regions: Vec::new(),
            open: Vec::new(),
            built_ins: FxHashMap::default(),
            layouters: FxHashMap::default(),
            logical: FxHashMap::default(),
        }
    }

    /// Verifies the module, and returns it or the first rule that it breaks.
    pub fn finish(mut self) -> Result<Module> {
        require(self.frames.is_empty(), "a function or a construct is still open: close it with `end`")?;
        self.complete_fragment_shaders();
        let module = Module { owner: self.owner, module: self.module, origin: Origin::Built };
        module.verify().into_iter().next().map_or(Ok(module), Err)
    }

    /// The questions that can be asked of a type.
    pub fn inspect(&self, ty: Type) -> Result<TypeInfo<'_>> {
        Ok(TypeInfo { module: &self.module, owner: self.owner, ty: self.own_type(ty)? })
    }

    /// The type of a value that is in scope.
    pub fn type_of(&self, value: Value) -> Result<Type> {
        Ok(self.hand_out(self.value_type(value)?))
    }

    fn view(&self) -> View<'_> {
        View { module: &self.module, body: &self.body }
    }

    fn hand_out(&self, ty: inner::Type) -> Type {
        Type::new(self.owner, ty)
    }

    fn declared(&self, declaration: impl Into<inner::Operand>) -> Value {
        Value(Held::Declared(self.owner, declaration.into()))
    }

    fn own_type(&self, ty: Type) -> Result<inner::Type> {
        require(ty.owner == self.owner || ty.owner == EVERYONE, "the type belongs to another module").map(|()| ty.ty)
    }

    fn own_function(&self, function: Function) -> Result<inner::Func> {
        require(function.owner == self.owner, "the function belongs to another module").map(|()| function.function)
    }

    fn value_type(&self, value: Value) -> Result<inner::Type> {
        match value.0 {
            Held::Immediate(ty, _) => Ok(ty),
            Held::Declared(owner, operand) => {
                require(owner == self.owner, "the value belongs to another module")?;
                Ok(self.view().type_of(operand))
            }
            Held::Local(function, local) => {
                require(function.owner == self.owner, "the value belongs to another module")?;
                require(self.open_function().ok() == Some(function), "the value belongs to another function")?;
                let is_visible = self.open[self.regions[local.index()]];
                require(is_visible, "the value is out of scope: a value leaves its region only on an exit")?;
                Ok(self.body[local].ty)
            }
        }
    }

    fn own_value(&mut self, value: Value) -> Result<inner::Operand> {
        self.value_type(value)?;
        Ok(match value.0 {
            Held::Immediate(ty, bits) => self.module.splat(ty, bits.into()).into(),
            Held::Declared(_, operand) => operand,
            Held::Local(_, local) => local.into(),
        })
    }

    fn own_values(&mut self, values: &[Value]) -> Result<Vec<inner::Operand>> {
        require(values.len() <= MAX_OPERANDS, "an instruction has too many operands")?;
        values.iter().map(|&value| self.own_value(value)).collect()
    }

    fn own_operands(&mut self, code: Code, operands: &[Operand<'_>]) -> Result<Vec<inner::Operand>> {
        require(operands.len() <= MAX_OPERANDS, "an instruction has too many operands")?;
        let own = |(index, &operand): (usize, &Operand<'_>)| match operand {
            Operand::Value(value) => self.own_value(value),
            Operand::Literal(word) => Ok(inner::Operand::Literal(word)),
            Operand::Type(ty) => self.own_type(ty).map(inner::Operand::Type),
            Operand::Function(function) => self.own_function(function).map(inner::Operand::Function),
            Operand::Text(text) if code == Code::ExtInst && index > 0 => self.symbol(text).map(inner::Operand::String),
            Operand::Text(text) => self.symbol(text).map(inner::Operand::Text),
        };
        operands.iter().enumerate().map(own).collect()
    }

    /// Stores the parameters of a decoration, a mode or a type.
    fn own_list(&mut self, operands: &[Operand<'_>]) -> Result<inner::List> {
        let operands = self.own_operands(Code::Nop, operands)?;
        require(operands.iter().all(|it| it.local().is_none()), "a declaration cannot use a value of a function")?;
        Ok(self.module.intern_list(&operands))
    }

    fn symbol(&mut self, text: &str) -> Result<inner::Symbol> {
        require(!text.contains('\0'), "a name or a string cannot hold a NUL")?;
        Ok(self.module.add_string(text))
    }
}
