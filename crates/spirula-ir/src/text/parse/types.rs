//! Types, in the spelling of [`Module::type_name`](crate::Module::type_name).

use spirula_grammar::{Code, Dim, FPEncoding, ImageFormat, OperandKind, StorageClass};

use super::Parser;
use super::cursor::names;
use super::lexer::{Kind, Token};
use super::operands::{Run, code_of};
use crate::limits::{MAX_TEXT_NESTING, MAX_TYPE_DEPTH};
use crate::text::{mnemonic, operand_specs};
use crate::{Constant, Error, ImageType, Operand, Stride, Type, TypeKind};

/// For suggestions.
const NAMES: [&str; 24] = [
    "void",
    "bool",
    "i8",
    "i16",
    "i32",
    "i64",
    "u8",
    "u16",
    "u32",
    "u64",
    "f16",
    "f32",
    "f64",
    "vec",
    "mat",
    "array",
    "ptr",
    "texture",
    "storage_image",
    "sampler",
    "sampled",
    "acceleration_structure",
    "ray_query",
    "cooperative_matrix",
];

impl<'a> Parser<'a> {
    /// Bounds the recursion over types and constants.
    pub(super) fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        if self.nesting == MAX_TEXT_NESTING {
            let error = Error::limit(format!("types and constants nest deeper than the limit of {MAX_TEXT_NESTING}"));
            return Err(error.at(self.token.offset).with_help("declare the inner ones with `type` or `const`"));
        }
        self.nesting += 1;
        let value = inner(self);
        self.nesting -= 1;
        value
    }

    pub(super) fn ty(&mut self) -> Result<Type, Error> {
        let start = self.token;
        if start.is_label('$') {
            self.bump();
            let Operand::Type(ty) = self.look_up(start)? else { return Err(start.error("this is not a type")) };
            return Ok(ty);
        }
        let kind = self.nested(Self::type_kind)?;
        self.intern(kind, start)
    }

    pub(super) fn storable_type(&mut self) -> Result<Type, Error> {
        let (start, ty) = (self.token, self.ty()?);
        self.module.check_storable(ty).map_err(|error| error.at(start.offset))?;
        Ok(ty)
    }

    fn intern(&mut self, kind: TypeKind, start: Token<'a>) -> Result<Type, Error> {
        self.module.check_type(kind).map_err(|error| error.at(start.offset))?;
        let ty = self.module.intern_type(kind);
        self.place_type(ty, start)
    }

    /// Records where a type is first written, and checks its depth.
    pub(super) fn place_type(&mut self, ty: Type, start: Token<'a>) -> Result<Type, Error> {
        if self.module.type_depth(ty) > MAX_TYPE_DEPTH {
            return Err(Error::limit(format!("types nest deeper than the limit of {MAX_TYPE_DEPTH}")).at(start.offset));
        }
        if self.module.type_offset(ty) == 0 {
            self.module.types[ty].offset = start.offset;
        }
        Ok(ty)
    }

    pub(super) fn is_at_type(&self) -> bool {
        let text = self.token.text;
        self.token.is_label('$') || NAMES.contains(&text) || number_type(text).is_some() || extension(text).is_some()
    }

    fn type_kind(&mut self) -> Result<TypeKind, Error> {
        if self.token.kind != Kind::Word || !self.is_at_type() {
            let extensions = Code::table().names().filter_map(|(name, _)| extension(&name[2..])).map(mnemonic);
            return Err(self.expected_among("a type", NAMES.into_iter().chain(extensions)));
        }
        let name = self.bump();
        if let Some(code) = extension(name.text) {
            let mut run = Run::implying(Type::U32);
            let has_operands = self.eat("<");
            self.operands(operand_specs(code.entry()), &mut run)?;
            if has_operands || !run.operands.is_empty() {
                self.expect(">")?;
            }
            return Ok(TypeKind::Extension { code, operands: self.module.intern_list(&run.operands) });
        }
        let kind = match (name.text, number_type(name.text)) {
            (_, Some(TypeKind::Float { bits, .. })) if self.eat("<") => {
                TypeKind::Float { bits, encoding: Some(FPEncoding(self.open_enumerant(OperandKind::FPEncoding)?)) }
            }
            (_, Some(kind)) => return Ok(kind),
            ("void", _) => return Ok(TypeKind::Void),
            ("bool", _) => return Ok(TypeKind::Bool),
            ("sampler", _) => return Ok(TypeKind::Sampler),
            ("acceleration_structure", _) => return Ok(TypeKind::AccelerationStructure),
            ("ray_query", _) => return Ok(TypeKind::RayQuery),
            _ => {
                self.expect("<")?;
                if name.text == "ptr" { self.pointer()? } else { self.family(name)? }
            }
        };
        self.expect(">")?;
        Ok(kind)
    }

    /// What stands in the brackets of a type that starts with another.
    fn family(&mut self, name: Token<'a>) -> Result<TypeKind, Error> {
        let first = self.ty()?;
        Ok(match name.text {
            "vec" => TypeKind::Vector { component: first, count: self.count()? },
            "mat" => {
                let (count, rows) = (self.count()?, self.count()?);
                TypeKind::Matrix {
                    column: self.intern(TypeKind::Vector { component: first, count: rows }, name)?,
                    count,
                }
            }
            "array" => {
                let length = if self.eat_comma_unless_stride() { Some(self.constant(Type::U32)?) } else { None };
                TypeKind::Array { element: first, length, stride: self.stride()? }
            }
            "sampled" => TypeKind::SampledImage(first),
            "cooperative_matrix" => {
                let mut shape = Vec::new();
                while self.eat(",") {
                    shape.push(self.constant(Type::U32)?.into());
                }
                TypeKind::CooperativeMatrix { component: first, shape: self.module.intern_list(&shape) }
            }
            _ => TypeKind::Image(self.image(first, name.text == "storage_image")?),
        })
    }

    fn count(&mut self) -> Result<u32, Error> {
        self.expect(",")?;
        self.word()
    }

    fn constant(&mut self, implied: Type) -> Result<Constant, Error> {
        let start = self.token;
        self.operand(Some(implied))?
            .constant()
            .ok_or_else(|| start.error(format!("{} is not a constant", start.shown())))
    }

    fn pointer(&mut self) -> Result<TypeKind, Error> {
        let class = StorageClass(self.enumerant(OperandKind::StorageClass)?.value());
        let pointee = if self.eat_comma_unless_stride() { Some(self.pointee(class)?) } else { None };
        Ok(TypeKind::Pointer { class, pointee, stride: self.stride()? })
    }

    /// A device address may point to a struct whose declaration is yet to end.
    fn pointee(&mut self, class: StorageClass) -> Result<Type, Error> {
        let may_point_forward = class == StorageClass::PhysicalStorageBuffer && self.is_declaring;
        if !may_point_forward || !self.token.is_label('$') || self.is_declared(self.token) {
            return self.ty();
        }
        let label = self.bump();
        if let Some(&Operand::Type(ty)) = self.labels.get(label.text) {
            return Ok(ty);
        }
        let ty = self.module.declare_struct();
        self.forward_structs.push(label);
        self.declare(label, Operand::Type(ty))?;
        Ok(ty)
    }

    fn eat_comma_unless_stride(&mut self) -> bool {
        let comma = self.token;
        let has_part = self.eat(",") && self.token.text != "stride";
        if !has_part {
            self.token = comma;
        }
        has_part
    }

    fn stride(&mut self) -> Result<Stride, Error> {
        if !self.eat(",") {
            return Ok(Stride::Implicit);
        }
        self.expect("stride")?;
        self.expect("=")?;
        if super::values::unsigned(self.token.text).is_some() {
            return self.word().map(Stride::Bytes);
        }
        self.constant(Type::U32).map(Stride::Constant)
    }

    fn image(&mut self, texel: Type, storage: bool) -> Result<ImageType, Error> {
        self.expect(",")?;
        let dim = Dim(self.enumerant(OperandKind::Dim)?.value());
        let (depth, format) = (Some(false), ImageFormat::Unknown);
        let mut image = ImageType { texel, dim, depth, arrayed: false, multisampled: false, storage, format };
        while self.eat(",") {
            match (self.token.text, ImageFormat::from_name(self.token.text)) {
                ("arrayed", _) => image.arrayed = true,
                ("multisampled", _) => image.multisampled = true,
                ("depth", _) if image.depth == depth => image.depth = Some(true),
                ("maybe_depth", _) if image.depth == depth => image.depth = None,
                (_, Some(named)) if image.format == format => image.format = named,
                ("depth" | "maybe_depth", _) | (_, Some(_)) => {
                    return Err(self.token.error("the image states this twice"));
                }
                _ => {
                    let traits = ["arrayed", "multisampled", "depth", "maybe_depth"];
                    let known = traits.into_iter().chain(names(OperandKind::ImageFormat));
                    return Err(self.expected_among("a trait or a format of an image", known));
                }
            }
            self.bump();
        }
        Ok(image)
    }
}

fn number_type(name: &str) -> Option<TypeKind> {
    let (letter, digits) = name.split_at_checked(1)?;
    let bits = digits.parse().ok()?;
    match letter {
        "i" | "u" => Some(TypeKind::Int { bits, signed: letter == "i" }),
        "f" => Some(TypeKind::Float { bits, encoding: None }),
        _ => None,
    }
}

/// The opcode of a type that has no spelling of its own.
fn extension(name: &str) -> Option<Code> {
    let has_own_spelling = |code: Code| {
        matches!(
            code,
            Code::TypeUntypedPointerKHR
                | Code::TypeAccelerationStructureKHR
                | Code::TypeRayQueryKHR
                | Code::TypeCooperativeMatrixKHR
                | Code::TypeCooperativeMatrixNV
        )
    };
    name.starts_with("Type").then(|| code_of(name))?.filter(|&code| code.is_type() && !has_own_spelling(code))
}
