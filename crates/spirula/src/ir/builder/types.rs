//! Types and constants.

use spirula_grammar::{Code, Decoration, Dim, ImageFormat, StorageClass};
use spirula_ir::limits::MAX_TYPE_DEPTH;
use spirula_ir::{self as inner, ConstantKind, Decorations, Layouter, Packing, Stride, TypeKind};

use super::{Builder, Operand, Result, Type, Value, checked, misuse, require};

/// How a type lies in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    packing: Packing,
    row_major: bool,
}

impl Layout {
    /// As [`STD430`](Self::STD430), with arrays, structs and matrix columns aligned to 16 bytes.
    pub const STD140: Self = Self { packing: Packing::Std140, row_major: false };
    /// Vectors are aligned to two or four components.
    pub const STD430: Self = Self { packing: Packing::Std430, row_major: false };
    /// Everything is aligned to its scalars.
    pub const SCALAR: Self = Self { packing: Packing::Scalar, row_major: false };

    /// The same, with matrices stored by rows.
    #[must_use]
    pub const fn row_major(self) -> Self {
        Self { row_major: true, ..self }
    }
}

/// The shape of an image, for [`Builder::image`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image(inner::ImageType);

impl Image {
    /// An image that is sampled or fetched from.
    pub fn texture(dim: Dim) -> Self {
        let (texel, format) = (inner::Type::VOID, ImageFormat::Unknown);
        let (depth, arrayed, multisampled, storage) = (Some(false), false, false, false);
        Self(inner::ImageType { texel, dim, depth, arrayed, multisampled, storage, format })
    }

    /// An image that is read and written directly, or an input attachment.
    pub fn storage(dim: Dim, format: ImageFormat) -> Self {
        Self(inner::ImageType { storage: true, format, ..Self::texture(dim).0 })
    }

    /// The same with layers.
    #[must_use]
    pub fn arrayed(self) -> Self {
        Self(inner::ImageType { arrayed: true, ..self.0 })
    }

    /// The same with several samples per texel.
    #[must_use]
    pub fn multisampled(self) -> Self {
        Self(inner::ImageType { multisampled: true, ..self.0 })
    }

    /// The same, holding depth.
    #[must_use]
    pub fn depth(self) -> Self {
        Self(inner::ImageType { depth: Some(true), ..self.0 })
    }
}

/// # Types
impl Builder {
    /// An integer of 8, 16, 32 or 64 bits.
    pub fn int(&mut self, bits: u8, signed: bool) -> Result<Type> {
        self.intern(TypeKind::Int { bits, signed })
    }

    /// An IEEE 754 number of 16, 32 or 64 bits.
    pub fn float(&mut self, bits: u8) -> Result<Type> {
        self.intern(TypeKind::Float { bits, encoding: None })
    }

    /// A vector of scalars.
    pub fn vector(&mut self, component: Type, count: u32) -> Result<Type> {
        self.intern(TypeKind::Vector { component: self.own_type(component)?, count })
    }

    /// A matrix of floats.
    pub fn matrix(&mut self, component: Type, columns: u32, rows: u32) -> Result<Type> {
        let column = self.vector(component, rows)?.ty;
        self.intern(TypeKind::Matrix { column, count: columns })
    }

    /// An array whose length is a constant, a specialization constant or an expression over them.
    pub fn array(&mut self, element: Type, length: impl Into<Value>) -> Result<Type> {
        let length = self.own_value(length.into())?.constant();
        require(length.is_some(), "an array's length must be a constant")?;
        self.intern(TypeKind::Array { element: self.own_type(element)?, length, stride: Stride::Implicit })
    }

    /// An array whose length only the bound resource tells.
    pub fn runtime_array(&mut self, element: Type) -> Result<Type> {
        self.intern(TypeKind::Array { element: self.own_type(element)?, length: None, stride: Stride::Implicit })
    }

    /// A struct that differs from every other.
    pub fn structure(&mut self, name: &str, members: &[(&str, Type)]) -> Result<Type> {
        let mut definition =
            inner::Struct { name: self.symbol(name)?, decorations: Decorations::NONE, members: Vec::new() };
        for &(name, ty) in members {
            definition.members.push(inner::Member::new(self.symbol(name)?, self.part(ty)?));
        }
        let ty = self.module.add_struct(definition);
        Ok(self.hand_out(ty))
    }

    /// An address, as a function takes for a variable of its caller.
    pub fn pointer(&mut self, class: StorageClass, pointee: Type) -> Result<Type> {
        self.intern(TypeKind::Pointer { class, pointee: Some(self.part(pointee)?), stride: Stride::Implicit })
    }

    /// An image that gives and takes numbers of the type `texel`.
    pub fn image(&mut self, texel: Type, shape: Image) -> Result<Type> {
        self.intern(TypeKind::Image(inner::ImageType { texel: self.own_type(texel)?, ..shape.0 }))
    }

    /// A sampler.
    pub fn sampler(&mut self) -> Type {
        let ty = self.module.intern_type(TypeKind::Sampler);
        self.hand_out(ty)
    }

    /// A texture combined with a sampler.
    pub fn sampled_image(&mut self, image: Type) -> Result<Type> {
        self.intern(TypeKind::SampledImage(self.own_type(image)?))
    }

    /// The type that an extension's instruction declares, such as `OpTypeAccelerationStructureKHR`.
    pub fn extension_type(&mut self, code: Code, operands: &[Operand<'_>]) -> Result<Type> {
        let list = self.own_list(operands)?;
        checked(self.module.check_grammar(code.into(), self.module.list(list)))?;
        let kind = match (code, self.module.list(list).to_vec().as_slice()) {
            (Code::TypeAccelerationStructureKHR, _) => TypeKind::AccelerationStructure,
            (Code::TypeRayQueryKHR, _) => TypeKind::RayQuery,
            (Code::TypeUntypedPointerKHR, &[inner::Operand::Literal(class)]) => {
                TypeKind::Pointer { class: StorageClass(class), pointee: None, stride: Stride::Implicit }
            }
            (
                Code::TypeCooperativeMatrixKHR | Code::TypeCooperativeMatrixNV,
                &[inner::Operand::Type(component), ref shape @ ..],
            ) => TypeKind::CooperativeMatrix { component, shape: self.module.intern_list(shape) },
            _ => TypeKind::Extension { code, operands: list },
        };
        self.intern(kind)
    }

    /// A type of the same shape as `ty` that states offsets and strides.
    ///
    /// [`load`](Self::load) and [`store`](Self::store) convert between the two, so values always have the plain one.
    /// An array whose length is specialized or bound later can only come last.
    pub fn laid_out(&mut self, ty: Type, layout: Layout) -> Result<Type> {
        self.lay_out(ty, layout, Layouter::apply)
    }

    /// The struct `ty`, laid out and marked as the contents of a buffer. With [`binding`](Self::binding), an array of
    /// these is an array of buffers.
    pub fn block(&mut self, ty: Type, layout: Layout) -> Result<Type> {
        let block = self.lay_out(ty, layout, Layouter::apply_unshared)?;
        let TypeKind::Struct(id) = self.module.kind(block.ty) else { return Err(misuse("a block must be a struct")) };
        self.module.structs[id].decorations =
            self.with_decoration(Decorations::NONE, Decoration::Block, inner::List::EMPTY);
        Ok(block)
    }

    /// Lays a type out with `apply`, and records where it and its parts came from.
    fn lay_out(
        &mut self,
        ty: Type,
        layout: Layout,
        apply: fn(&mut Layouter, &mut inner::Module, inner::Type, bool) -> Result<inner::Type, inner::Error>,
    ) -> Result<Type> {
        let plain = self.plain(self.own_type(ty)?);
        let layouter = self.layouters.entry(layout.packing).or_insert_with(|| Layouter::new(layout.packing));
        let laid_out = checked(apply(layouter, &mut self.module, plain, layout.row_major))?;
        let mut pairs = vec![(laid_out, plain)];
        while let Some((laid_out, plain)) = pairs.pop() {
            if laid_out != plain && self.logical.insert(laid_out, self.plain(plain)).is_none() {
                let part = |ty, index| self.module.part_type(ty, Some(index));
                let count = self.module.members(plain).len().max(1) as u32;
                pairs.extend((0..count).filter_map(|index| part(laid_out, index).zip(part(plain, index))));
            }
        }
        Ok(self.hand_out(laid_out))
    }

    /// The type that `ty` was laid out from, or else itself.
    pub(super) fn plain(&self, ty: inner::Type) -> inner::Type {
        self.logical.get(&ty).copied().unwrap_or(ty)
    }

    /// A type that another can be made of.
    pub(super) fn part(&self, ty: Type) -> Result<inner::Type> {
        let ty = self.own_type(ty)?;
        checked(self.module.check_storable(ty))?;
        self.leave_room(ty).map(|()| ty)
    }

    /// One level is for the type in hand, and one for a pointer to it.
    fn leave_room(&self, part: inner::Type) -> Result {
        require(self.module.type_depth(part) + 2 <= MAX_TYPE_DEPTH, "types nest too deep")
    }

    fn intern(&mut self, kind: TypeKind) -> Result<Type> {
        checked(self.module.check_type(kind))?;
        let mut room = Ok(());
        self.module.for_each_part(kind, |part| match part {
            inner::Operand::Type(part) if room.is_ok() => room = self.leave_room(part),
            _ => {}
        });
        room?;
        let ty = self.module.intern_type(kind);
        Ok(self.hand_out(ty))
    }
}

/// # Constants
///
/// A `bool`, `i32`, `u32` or `f32` is a [`Value`] already, and [`construct`](Self::construct) makes a constant of
/// constants.
impl Builder {
    /// A scalar with these bits, or a vector or matrix with them in every component.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Result<Value> {
        let ty = self.own_type(ty)?;
        let is_spread = matches!(self.module.kind(ty), TypeKind::Vector { .. } | TypeKind::Matrix { .. });
        require(is_spread || self.module.is_scalar(ty), "only a scalar, a vector or a matrix is made of bits")?;
        require(bits <= self.module.value_mask(ty), "the constant has more bits than its type")?;
        let constant = self.module.splat(ty, bits);
        Ok(self.declared(constant))
    }

    /// The zero of any type that has one.
    pub fn zero(&mut self, ty: Type) -> Result<Value> {
        let ty = self.own_type(ty)?;
        checked(self.module.check_constant(ty, ConstantKind::Null))?;
        let constant = self.module.zero(ty);
        Ok(self.declared(constant))
    }

    /// A scalar that the pipeline may set by its `id`. Outside a function, operations on it make constant expressions.
    pub fn spec_constant(&mut self, name: &str, id: u32, default: impl Into<Value>) -> Result<Value> {
        let (name, default) = (self.symbol(name)?, self.own_value(default.into())?);
        let bits = self.module.scalar_bits(default).ok_or_else(|| misuse("a default must be a scalar constant"))?;
        let constant = self.module.add_constant(self.view().type_of(default), ConstantKind::Specializable(bits));
        self.module.constants[constant].name = name;
        let value = self.declared(constant);
        self.decorate(value, Decoration::SpecId, &[Operand::Literal(id)]).map(|()| value)
    }
}
