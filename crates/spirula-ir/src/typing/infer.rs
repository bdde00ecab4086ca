//! The result type that an operation's operands imply.

use spirula_grammar::{Code as C, GlslStd450 as G, StorageClass};

use super::image::Access;
use super::signatures::{self, Rule};
use crate::{Body, Member, Module, Op, Operand, Struct, Symbol, Type, TypeKind, View};

impl Module {
    /// The usual result type of an operation on these operands; `None` where only the caller can know, as for a bitcast.
    ///
    /// Wrong operands get some type or none, so [`View::check_operation`] has to follow.
    pub fn infer_result(&mut self, body: &Body, op: Op, operands: &[Operand]) -> Option<Type> {
        let view = View { module: self, body };
        let types: [Type; 5] =
            std::array::from_fn(|index| operands.get(index).map_or(Type::VOID, |&it| view.type_of(it)));
        let [first, second, ..] = types;
        let code = op.code();
        match op {
            Op::Std(op) if matches!(op.get(), G::Modf | G::Frexp) => return Some(first),
            Op::Std(op) if op.get() == G::ModfStruct => return Some(self.pair(first, first)),
            Op::Std(op) if op.get() == G::FrexpStruct => {
                let exponent = self.with_component(first, Type::I32);
                return Some(self.pair(first, exponent));
            }
            Op::Std(op) if op.get() == G::PackDouble2x32 => {
                return Some(self.intern_type(TypeKind::Float { bits: 64, encoding: None }));
            }
            Op::Std(_) => {}
            _ if !code.has_result_type() => return Some(Type::VOID),
            _ => {}
        }
        Some(match code {
            C::UConvert | C::SConvert | C::FConvert | C::ReadClockKHR => return None,
            C::ConvertFToS => self.with_component(first, Type::I32),
            C::SDot | C::SUDot => Type::I32,
            C::CompositeInsert | C::Select => second,
            C::VectorInsertDynamic | C::MatrixTimesScalar | C::BitCount => first,
            C::CooperativeMatrixMulAddKHR => types[2],
            C::VectorExtractDynamic => self.part_type(first, None)?,
            C::CompositeExtract => self.part_at(first, operands.get(1..)?)?,
            C::VectorShuffle => {
                let count = operands.len().checked_sub(2).filter(|&count| (2..=1024).contains(&count))?;
                self.numbers(first, count as u32)?
            }
            C::Transpose | C::MatrixTimesMatrix | C::OuterProduct | C::MatrixTimesVector | C::VectorTimesMatrix => {
                self.product(code, first, second)?
            }
            C::IAddCarry | C::ISubBorrow | C::UMulExtended | C::SMulExtended => self.pair(first, first),
            C::AccessChain | C::InBoundsAccessChain | C::PtrAccessChain | C::InBoundsPtrAccessChain => {
                let indices = operands.get(if op.is_access_chain() { 1.. } else { 2.. })?;
                let part = self.part_at(self.pointee(first)?, indices)?;
                if indices.is_empty() { first } else { self.pointer_type(self.storage_class(first)?, part) }
            }
            C::Load | C::AtomicFAddEXT | C::AtomicFMinEXT | C::AtomicFMaxEXT => self.pointee(first)?,
            _ if (C::AtomicLoad..=C::AtomicXor).contains(&code) => self.pointee(first)?,
            C::ArrayLength | C::UntypedArrayLengthKHR | C::CooperativeMatrixLengthKHR => Type::U32,
            C::FunctionCall => match operands.first()? {
                &Operand::Function(callee) => self.functions[callee].result,
                _ => return None,
            },
            _ => return self.by_signature(op, types).or_else(|| self.image_result(code, first)),
        })
    }

    fn by_signature(&mut self, op: Op, types: [Type; 5]) -> Option<Type> {
        let (result, operands) = signatures::of(op)?;
        let implied = operands.iter().zip(types).find_map(|(rule, ty)| match rule {
            Rule::Same | Rule::SameBits => Some(ty),
            Rule::LanesOfResult | Rule::VectorOfResult | Rule::SquareMatrix => Some(self.component_type(ty)),
            Rule::PointsToResult => self.pointee(ty),
            _ => None,
        });
        Some(match (implied, result) {
            (Some(implied), _) => implied,
            (_, Rule::Bool) => self.with_component(types[0], Type::BOOL),
            (_, Rule::Int) => self.with_component(types[0], Type::U32),
            (_, Rule::Float) => self.with_component(types[0], Type::F32),
            (_, Rule::BoolScalar) => Type::BOOL,
            (_, Rule::IntScalar | Rule::Word) => Type::U32,
            (_, Rule::FloatScalar) => Type::F32,
            (_, Rule::Ballot) => self.vector_type(Type::U32, 4),
            (_, Rule::Ints(lanes)) => self.vector_type(Type::U32, lanes),
            (_, Rule::Floats(lanes)) => self.vector_type(Type::F32, lanes),
            (_, Rule::AccelerationStructure) => self.intern_type(TypeKind::AccelerationStructure),
            (_, Rule::Transform) => self.matrix(Type::F32, 3, 4)?,
            _ => return None,
        })
    }

    fn image_result(&mut self, code: C, first: Type) -> Option<Type> {
        let image = self.as_image(self.pointee(first).unwrap_or(first))?;
        Some(match code {
            C::SampledImage | C::Image => {
                let plain = self.intern_type(TypeKind::Image(image));
                if code == C::Image { plain } else { self.intern_type(TypeKind::SampledImage(plain)) }
            }
            C::ImageTexelPointer => self.pointer_type(StorageClass::Image, image.texel),
            C::ImageQueryLod => self.vector_type(Type::F32, 2),
            C::ImageQueryLevels | C::ImageQuerySamples => Type::I32,
            C::ImageQuerySize | C::ImageQuerySizeLod => self.vector_type(Type::I32, image.size_components()),
            _ => {
                let access = Access::of(code)?;
                let texel = self.vector_type(image.texel, if access.is_scalar() { 1 } else { 4 });
                if access.sparse { self.pair(Type::I32, texel) } else { texel }
            }
        })
    }

    fn product(&mut self, code: C, left: Type, right: Type) -> Option<Type> {
        let rows = |ty| self.lanes(if self.lanes(ty) > 1 { ty } else { self.part_type(ty, None).unwrap_or(ty) });
        match code {
            C::Transpose => self.matrix(left, self.part_count(left)?, rows(left)),
            C::MatrixTimesVector => self.numbers(left, rows(left)),
            C::VectorTimesMatrix => self.numbers(left, self.part_count(right).filter(|count| (2..=4).contains(count))?),
            _ => self.matrix(left, rows(left), self.part_count(right)?),
        }
    }

    /// A vector of the component type of `like`, if that is a scalar.
    fn numbers(&mut self, like: Type, count: u32) -> Option<Type> {
        let component = self.component_type(like);
        self.is_scalar(component).then(|| self.vector_type(component, count))
    }

    fn matrix(&mut self, like: Type, rows: u32, count: u32) -> Option<Type> {
        let column = self.numbers(like, Some(rows).filter(|rows| (2..=4).contains(rows))?)?;
        let kind = TypeKind::Matrix { column, count };
        self.check_type(kind).is_ok().then(|| self.intern_type(kind))
    }

    fn part_at(&self, ty: Type, indices: &[Operand]) -> Option<Type> {
        indices.iter().try_fold(ty, |ty, &index| self.part_type(ty, self.number(index)))
    }

    /// A new struct of two members, or `void` where those are no numbers.
    fn pair(&mut self, first: Type, second: Type) -> Type {
        if !self.is_numeric(first) {
            return Type::VOID;
        }
        let members = [first, second].map(|ty| Member::new(Symbol::EMPTY, ty)).into();
        self.add_struct(Struct { name: Symbol::EMPTY, decorations: crate::Decorations::NONE, members })
    }
}
