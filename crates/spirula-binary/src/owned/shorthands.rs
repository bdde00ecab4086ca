//! The builder's shorthands for what nearly every module has.

use alloc::vec::Vec;

use spirula_grammar::{Category, ExecutionModel, FunctionControl, OperandKind, StorageClass};

use super::{Builder, Decoration, Instruction as I, Literal};
use crate::Id;

impl Builder {
    /// The extended instruction set with this name.
    pub fn import(&mut self, name: &str) -> Id {
        self.intern(|result_id| I::ExtInstImport { result_id, name: name.into() })
    }

    /// The void type.
    pub fn type_void(&mut self) -> Id {
        self.intern(|result_id| I::TypeVoid { result_id })
    }

    /// The Boolean type.
    pub fn type_bool(&mut self) -> Id {
        self.intern(|result_id| I::TypeBool { result_id })
    }

    /// An integer type.
    pub fn type_int(&mut self, width: u32, signed: bool) -> Id {
        self.intern(|result_id| I::TypeInt { result_id, width, signedness: signed.into() })
    }

    /// An IEEE 754 float type.
    pub fn type_float(&mut self, width: u32) -> Id {
        self.intern(|result_id| I::TypeFloat { result_id, width, floating_point_encoding: None })
    }

    /// A vector type.
    pub fn type_vector(&mut self, component_type: Id, component_count: u32) -> Id {
        self.intern(|result_id| I::TypeVector { result_id, component_type, component_count })
    }

    /// A pointer type.
    pub fn type_pointer(&mut self, storage_class: StorageClass, ty: Id) -> Id {
        self.intern(|result_id| I::TypePointer { result_id, storage_class, ty })
    }

    /// A new struct type, distinct from any other so that it can have its own decorations.
    pub fn type_struct(&mut self, member_types: &[Id]) -> Id {
        self.define(|result_id| I::TypeStruct { result_id, member_types: member_types.into() })
    }

    /// A number, whose Rust type must take as many words as `result_type` does.
    pub fn constant(&mut self, result_type: Id, value: impl Into<Literal>) -> Id {
        let value = value.into();
        self.intern(|result_id| I::Constant { result_type, result_id, value: value.clone() })
    }

    /// A new variable that holds a `ty`, with no initializer.
    pub fn variable(&mut self, storage_class: StorageClass, ty: Id) -> Id {
        let result_type = self.type_pointer(storage_class, ty);
        self.define(|result_id| I::Variable { result_type, result_id, storage_class, initializer: None })
    }

    /// Opens a function, and returns its id and its parameters'. Pushing `FunctionEnd` closes it.
    pub fn begin_function(&mut self, return_type: Id, parameter_types: &[Id]) -> (Id, Vec<Id>) {
        let function_type = self.intern(|result_id| I::TypeFunction {
            result_id,
            return_type,
            parameter_types: parameter_types.into(),
        });
        let function_control = FunctionControl::None;
        let function = self.define(|result_id| I::Function {
            result_type: return_type,
            result_id,
            function_control,
            function_type,
        });
        let parameter = |&result_type: &Id| self.define(|result_id| I::FunctionParameter { result_type, result_id });
        (function, parameter_types.iter().map(parameter).collect())
    }

    /// Makes a function an entry point.
    pub fn entry_point(&mut self, execution_model: ExecutionModel, entry_point: Id, name: &str, interface: &[Id]) {
        self.push(I::EntryPoint { execution_model, entry_point, name: name.into(), interface: interface.into() });
    }

    /// Names an id, for debugging.
    pub fn name(&mut self, target: Id, name: &str) {
        self.push(I::Name { target, name: name.into() });
    }

    /// Decorates an id, with whichever instruction the decoration's parameters call for.
    pub fn decorate(&mut self, target: Id, decoration: Decoration) {
        self.push(match parameters(&decoration) {
            Parameters::Ids => I::DecorateId { target, decoration },
            Parameters::Strings => I::DecorateString { target, decoration },
            Parameters::Other => I::Decorate { target, decoration },
        });
    }

    /// Decorates a member of a struct type, with whichever instruction the decoration's parameters call for.
    pub fn decorate_member(&mut self, structure_type: Id, member: u32, decoration: Decoration) {
        self.push(match parameters(&decoration) {
            Parameters::Ids => I::MemberDecorateIdEXT { structure_type, member, decoration },
            Parameters::Strings => I::MemberDecorateString { struct_type: structure_type, member, decoration },
            Parameters::Other => I::MemberDecorate { structure_type, member, decoration },
        });
    }
}

enum Parameters {
    Ids,
    Strings,
    Other,
}

fn parameters(decoration: &Decoration) -> Parameters {
    match decoration.decoration().entry().map_or(&[][..], |entry| entry.operands()) {
        [] => Parameters::Other,
        all if all.iter().all(|it| it.kind == OperandKind::LiteralString) => Parameters::Strings,
        all if all.iter().any(|it| it.kind.category() == Category::Id) => Parameters::Ids,
        _ => Parameters::Other,
    }
}
