//! The rules for types, constants and globals.

use spirula_grammar::{Class, Code, StorageClass};

use crate::{Body, ConstantKind, Error, GlobalData, Module, Operand, Type, TypeKind, View};

#[inline(always)]
fn require(holds: bool, rule: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(broken(rule)) }
}

#[cold]
fn broken(rule: &str) -> Error {
    Error::invalid(rule)
}

/// Whether the operation is pure, and works on numbers and composites.
fn is_constant_operation(code: Code) -> bool {
    use Class::{Arithmetic, Bit, Composite, Conversion, RelationalAndLogical};
    let class = code.entry().and_then(|entry| entry.class());
    matches!(code, Code::CooperativeMatrixLengthKHR | Code::CooperativeMatrixLengthNV)
        || crate::Op::Core(code).effects().is_empty()
            && matches!(class, Some(Arithmetic | Bit | Composite | Conversion | RelationalAndLogical))
}

impl Module {
    /// Checks that a type of this kind can exist. For a struct's members, see [`Self::check_storable`].
    #[inline(always)]
    pub fn check_type(&self, kind: TypeKind) -> Result<(), Error> {
        let is_integer = |operand: &Operand| {
            operand
                .constant()
                .is_some_and(|constant| matches!(self.kind(self.constants[constant].ty), TypeKind::Int { .. }))
        };
        match kind {
            TypeKind::Int { bits, .. } => {
                require(matches!(bits, 4 | 8 | 16 | 32 | 64), "an integer must have 4, 8, 16, 32 or 64 bits")
            }
            TypeKind::Float { bits, encoding } => require(
                encoding.map_or(matches!(bits, 16 | 32 | 64), |it| it.entry().is_some() && (4..=16).contains(&bits)),
                "a float must have 16, 32 or 64 bits, or at most 16 with a known encoding",
            ),
            TypeKind::Vector { component, count } => {
                require(self.is_scalar(component), "wrong type: a vector's components must be scalars")?;
                require((2..=1024).contains(&count), "a vector must have 2 to 1024 components")
            }
            TypeKind::Matrix { column, count } => {
                let is_float = matches!(self.kind(self.component_type(column)), TypeKind::Float { .. });
                require(
                    (2..=4).contains(&self.lanes(column)) && is_float,
                    "wrong type: a matrix's columns must be vectors of 2 to 4 floats",
                )?;
                require((2..=4).contains(&count), "a matrix must have 2 to 4 columns")
            }
            TypeKind::Array { element, length, .. } => {
                self.check_storable(element)?;
                let length = length.map(Operand::Constant);
                let is_positive = |length: Operand| {
                    let Some(data) = length.constant().map(|length| &self.constants[length]) else { return false };
                    let largest = self.value_mask(data.ty) >> u32::from(self.sign(data.ty) == Some(true));
                    is_integer(&length)
                        && self.scalar_bits(length).map_or(data.specialized, |it| (1..=largest).contains(&it))
                };
                require(length.is_none_or(is_positive), "wrong type: an array's length must be a positive integer")
            }
            TypeKind::Pointer { class, pointee, .. } => {
                require(class.entry().is_some(), "unknown storage class")?;
                let is_defined = pointee.is_none_or(|pointee| self.type_depth(pointee) != 0);
                require(
                    is_defined || class == StorageClass::PhysicalStorageBuffer,
                    "only a device address can point forward",
                )
            }
            TypeKind::Image(image) => {
                require(
                    image.dim.entry().is_some() && image.format.entry().is_some(),
                    "unknown image dimension or format",
                )?;
                require(self.is_scalar(image.texel) && image.texel != Type::BOOL, "wrong type: texels must be numbers")
            }
            TypeKind::SampledImage(image) => require(
                matches!(self.kind(image), TypeKind::Image(image) if !image.storage),
                "wrong type: only a texture can be combined with a sampler",
            ),
            TypeKind::CooperativeMatrix { component, shape } => require(
                self.is_scalar(component)
                    && matches!(self.list(shape).len(), 3 | 4)
                    && self.list(shape).iter().all(is_integer),
                "wrong type: a cooperative matrix takes a scalar type and integer constants",
            ),
            TypeKind::Extension { code, .. }
                if !code.is_type() || code <= Code::TypeFunction && code != Code::TypeOpaque =>
            {
                Err(Error::invalid(format!("{code} does not declare a type of an extension")))
            }
            TypeKind::Extension { operands, .. } => require(
                self.list(operands)
                    .iter()
                    .all(|it| !matches!(it, Operand::Local(_) | Operand::Global(_) | Operand::Function(_))),
                "wrong type: a type can only be made of types, constants and literals",
            ),
            _ => Ok(()),
        }
    }

    /// Checks that an array's element or a struct's member can have this type.
    #[inline]
    pub fn check_storable(&self, ty: Type) -> Result<(), Error> {
        require(ty != Type::VOID, "wrong type: nothing can hold void")?;
        require(self.type_depth(ty) != 0, "a struct is used before its declaration")
    }

    /// Checks that a constant's value suits its type.
    pub fn check_constant(&self, ty: Type, kind: ConstantKind) -> Result<(), Error> {
        let operands = self.list(kind.operands());
        let code = match kind {
            ConstantKind::Scalar(_) | ConstantKind::Specializable(_) => {
                return require(self.is_scalar(ty), "wrong type: a number must have a scalar type");
            }
            ConstantKind::Null | ConstantKind::Undefined => {
                require(!self.is_runtime_sized(ty), "wrong type: a constant must have a known size")?;
                require(kind == ConstantKind::Undefined || !self.is_handle(ty), "wrong type: a handle has no zero")?;
                return self.check_storable(ty);
            }
            ConstantKind::Composite(_) => {
                let lanes = self.lanes(ty) as usize;
                require(
                    lanes == 1 || lanes == operands.len(),
                    "a constant vector must be given each of its components",
                )?;
                let is_component =
                    |it: &Operand| it.constant().is_some_and(|it| self.constants[it].ty == self.component_type(ty));
                if lanes > 1 && operands.iter().all(is_component) {
                    return Ok(());
                }
                Code::CompositeConstruct
            }
            ConstantKind::Operation(code, _) => {
                require(is_constant_operation(code), "a constant cannot be the result of this operation")?;
                code
            }
            ConstantKind::Instruction(Code::ConstantCompositeReplicateEXT, _) => Code::CompositeConstructReplicateEXT,
            ConstantKind::Instruction(code, _) => {
                let is_constant = code == Code::PoisonKHR || code.name().is_some_and(|name| name.contains("Constant"));
                let has_own_form =
                    (Code::ConstantTrue..=Code::SpecConstantOp).contains(&code) && code != Code::ConstantSampler;
                return require(
                    super::is_extended(code) || is_constant && !has_own_form,
                    "this instruction does not make a constant",
                );
            }
        };
        let is_constant = |it: &Operand| !matches!(it, Operand::Local(_) | Operand::Global(_));
        require(operands.iter().all(is_constant), "wrong type: a constant can only be made of constants")?;
        View { module: self, body: &Body::default() }.check_operation(code.into(), ty, operands)
    }

    /// Checks a global's type and initializer.
    #[inline]
    pub fn check_global(&self, global: &GlobalData) -> Result<(), Error> {
        let class = self.storage_class(global.ty);
        let is_global =
            class.is_some_and(|class| !matches!(class, StorageClass::Function | StorageClass::PhysicalStorageBuffer));
        require(is_global, "wrong type: a global's type must be a pointer to memory that outlives functions")?;
        require(
            self.pointee(global.ty).is_none() || global.untyped_contents.is_none(),
            "only a variable whose address is an untyped pointer states its `contents`",
        )?;
        let contents = self.pointee(global.ty).or(global.untyped_contents);
        contents.map_or(Ok(()), |contents| self.check_storable(contents))?;
        let initializer = global.initializer.map(|value| match value {
            Operand::Constant(constant) => self.constants[constant].ty,
            Operand::Global(other) => self.globals[other].ty,
            _ => Type::VOID,
        });
        require(
            initializer.is_none() || initializer == contents,
            "wrong type: an initializer must have its variable's type",
        )
    }
}
