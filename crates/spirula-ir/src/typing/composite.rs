//! Building and taking apart composites, matrix products, selects and casts.

use rustc_hash::FxHashSet;
use spirula_grammar::{Code as C, StorageClass};

use super::Check;
use super::signatures::Rule;
use crate::{Error, Type, TypeKind};

impl Check<'_> {
    #[inline]
    pub(super) fn composite(&self) -> Option<Result<(), Error>> {
        Some(match self.op.code() {
            C::CompositeExtract => self.path(self.ty(0), 1).and_then(|part| self.require_result_type(part)),
            C::CompositeInsert => {
                self.require_type(1, self.result).and_then(|()| self.require_type(0, self.path(self.result, 2)?))
            }
            C::CompositeConstruct => self.construct(),
            C::CompositeConstructReplicateEXT => self.replicate(),
            C::VectorShuffle => self.shuffle(),
            C::VectorExtractDynamic => self.dynamic(self.result, 1),
            C::VectorInsertDynamic => self.require_result_type(self.ty(0)).and_then(|()| self.dynamic(self.ty(1), 2)),
            C::Select => self.select(),
            C::Bitcast => self.bitcast(),
            C::ConvertUToPtr => self.pointer_conversion(self.result, self.ty(0)),
            C::ConvertPtrToU => self.pointer_conversion(self.ty(0), self.result),
            C::CopyLogical => {
                let matches = self.match_logically(self.result, self.ty(0), &mut FxHashSet::default());
                self.require(0, matches, "of the result's shape")
            }
            C::MatrixTimesScalar => {
                let is_matrix = matches!(
                    self.module.kind(self.result),
                    TypeKind::Matrix { .. } | TypeKind::CooperativeMatrix { .. }
                );
                self.require_result(is_matrix, "a matrix")
                    .and_then(|()| self.signature((Rule::Any, &[Rule::Same, Rule::Component])))
            }
            C::Transpose | C::VectorTimesMatrix | C::MatrixTimesVector | C::MatrixTimesMatrix | C::OuterProduct => {
                self.linear_algebra()
            }
            C::IAddCarry | C::ISubBorrow | C::UMulExtended | C::SMulExtended => self.extended_arithmetic(),
            _ => return None,
        })
    }

    /// The type that the literal indices from operand `first` on lead to.
    fn path(&self, mut ty: Type, first: usize) -> Result<Type, Error> {
        self.require(first, self.operands.len() > first, "an index")?;
        for (index, operand) in self.operands.iter().enumerate().skip(first) {
            let number = operand.literal();
            let in_range = self.module.part_count(ty).is_none_or(|count| number.is_some_and(|number| number < count));
            self.require(index, in_range, "an index within the composite")?;
            ty = self.part(ty, index, number)?;
        }
        Ok(ty)
    }

    fn construct(&self) -> Result<(), Error> {
        let module = self.module;
        let mut given = self.operands.len() as u32;
        match module.kind(self.result) {
            TypeKind::Vector { component, .. } => {
                for index in 0..self.operands.len() {
                    let ty = self.ty(index);
                    let fits = ty == component
                        || matches!(module.kind(ty), TypeKind::Vector { component: it, .. } if it == component);
                    self.require(index, fits, "made of the result's component type")?;
                    given += module.lanes(ty) - 1;
                }
            }
            TypeKind::Struct(_) if module.part_count(self.result) != Some(given) => {}
            TypeKind::Array { length: None, .. } => return Err(self.wrong_result("a composite with a length")),
            // These take vectors as well as scalars.
            TypeKind::Extension { .. } => {
                let part = module.part_type(self.result, None);
                return self.require_result(part.is_some() && given > 0, "a composite that is given some parts");
            }
            TypeKind::CooperativeMatrix { .. } if given != 1 => return Err(self.wrong_result("given one scalar")),
            _ => {
                self.require_result(given > 0 || module.as_struct(self.result).is_some(), "given some parts")?;
                for index in 0..self.operands.len() {
                    let part = module.part_type(self.result, Some(index as u32));
                    self.require_type(index, part.ok_or_else(|| self.wrong_result("a composite"))?)?;
                }
            }
        }
        match module.part_count(self.result) {
            Some(count) if count != given => Err(Error::invalid(format!(
                "{} has {count} parts, but {given} are given",
                module.type_name(self.result)
            ))),
            _ => Ok(()),
        }
    }

    fn replicate(&self) -> Result<(), Error> {
        let first = self.module.part_type(self.result, Some(0)).filter(|_| !self.module.is_runtime_sized(self.result));
        let first = first.ok_or_else(|| self.wrong_result("a composite with a length"))?;
        self.require_type(0, first)?;
        self.module.members(self.result).iter().try_for_each(|member| self.require_type(0, member.ty))
    }

    fn shuffle(&self) -> Result<(), Error> {
        let TypeKind::Vector { component, count } = self.module.kind(self.result) else {
            return Err(self.wrong_result("a vector"));
        };
        let mut lanes = 0;
        for index in 0..2 {
            let ty = self.ty(index);
            let fits = self.module.lanes(ty) > 1 && self.module.component_type(ty) == component;
            self.require(index, fits, "a vector of the result's component type")?;
            lanes += self.module.lanes(ty);
        }
        self.require_result(count as usize + 2 == self.operands.len(), "a vector with one component for each index")?;
        self.operands.iter().enumerate().skip(2).try_for_each(|(index, lane)| {
            self.require(
                index,
                lane.literal().is_some_and(|lane| lane < lanes || lane == u32::MAX),
                "a component of the vectors",
            )
        })
    }

    fn dynamic(&self, component: Type, index: usize) -> Result<(), Error> {
        let is_vector = matches!(self.module.kind(self.ty(0)), TypeKind::Vector { .. } | TypeKind::Extension { .. });
        let fits = is_vector && self.module.part_type(self.ty(0), None) == Some(component);
        self.require(0, fits, "a vector of the component's type")?;
        self.require(index, self.is_int_scalar(self.ty(index)), "an integer")
    }

    fn select(&self) -> Result<(), Error> {
        let condition = self.ty(0);
        let per_lane =
            self.fits(condition, Rule::Bool) && self.module.lanes(condition) == self.module.lanes(self.result);
        self.require(0, condition == Type::BOOL || per_lane, "bool, or one bool for each component")?;
        self.require_type(1, self.result).and_then(|()| self.require_type(2, self.result))
    }

    fn bitcast(&self) -> Result<(), Error> {
        let size = |ty| match self.module.kind(ty) {
            TypeKind::Pointer { .. } => Some(64),
            TypeKind::Matrix { .. } => None,
            TypeKind::Extension { .. } => Some(0),
            _ => self.module.bits(ty).map(|bits| u32::from(bits) * self.module.lanes(ty)),
        };
        self.require_result(size(self.result).is_some(), "numeric or a pointer")?;
        self.require(0, size(self.ty(0)) == size(self.result), "numeric or a pointer, and as large as the result")
    }

    fn pointer_conversion(&self, pointer: Type, integer: Type) -> Result<(), Error> {
        let fits = self.module.storage_class(pointer) == Some(StorageClass::PhysicalStorageBuffer)
            && self.is_int_scalar(integer);
        self.require(0, fits, "converted between an integer and a device address")
    }

    fn match_logically(&self, a: Type, b: Type, seen: &mut FxHashSet<(Type, Type)>) -> bool {
        if a == b || !seen.insert((a, b)) {
            return true;
        }
        let module = self.module;
        match (module.kind(a), module.kind(b)) {
            (
                TypeKind::Array { element: x, length: Some(_), .. },
                TypeKind::Array { element: y, length: Some(_), .. },
            ) => module.part_count(a) == module.part_count(b) && self.match_logically(x, y, seen),
            (TypeKind::Struct(_), TypeKind::Struct(_)) => {
                let (xs, ys) = (module.members(a), module.members(b));
                xs.len() == ys.len() && xs.iter().zip(ys).all(|(x, y)| self.match_logically(x.ty, y.ty, seen))
            }
            _ => false,
        }
    }

    fn linear_algebra(&self) -> Result<(), Error> {
        let module = self.module;
        // (rows, columns); a vector is one column.
        let shape = |ty| match module.kind(ty) {
            _ if module.component_type(ty) != module.component_type(self.result) => (0, 0),
            TypeKind::Matrix { column, count } => (module.lanes(column), count),
            TypeKind::Vector { count, .. } => (count, 1),
            _ => (0, 0),
        };
        let (left, right, result) = (shape(self.ty(0)), shape(self.ty(1)), shape(self.result));
        let fits = match self.op.code() {
            C::Transpose => left.1 > 1 && result == (left.1, left.0),
            C::VectorTimesMatrix => left == (right.0, 1) && right.1 > 1 && result == (right.1, 1),
            C::MatrixTimesVector => left.1 > 1 && right == (left.1, 1) && result == (left.0, 1),
            C::MatrixTimesMatrix => left.1 > 1 && right.1 > 1 && left.1 == right.0 && result == (left.0, right.1),
            _ => left.1 == 1 && right.1 == 1 && result == (left.0, right.0),
        };
        self.require_result(fits, "the shape that the operands give")
    }

    fn extended_arithmetic(&self) -> Result<(), Error> {
        let half = self.ty(0);
        self.require(0, self.fits(half, Rule::Int), "an integer or a vector of integers")?;
        self.require_type(1, half)?;
        let fits = matches!(self.module.members(self.result), [low, high] if low.ty == half && high.ty == half);
        self.require_result(fits, "a struct of two members of the operands' type")
    }
}
