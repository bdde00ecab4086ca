//! A short cut for the forms of instruction that make up most of any shader.
//!
//! Nothing here is an error: what is not plainly right takes the general way, which has the rules and the messages. A
//! debug build checks each instruction that passes here against those rules too.

use spirula_binary::RawInstruction;
use spirula_grammar::{Code, Dim, ExtSet, GlslStd450, OperandKind, StorageClass};

use super::function::FunctionLifter;
use super::index::{Entity, Slot};
use crate::typing::alike;
use crate::{Module, Op, Operand, ScalarKind, Type, TypeKind};

/// An instruction whose operands the body has been given.
pub(super) struct Staged {
    pub(super) op: Op,
    pub(super) ty: Type,
    /// Zero if it has no result.
    pub(super) id: u32,
    pub(super) operands: usize,
}

impl FunctionLifter<'_, '_> {
    #[inline(always)]
    pub(super) fn stage_usual(&mut self, instruction: RawInstruction<'_>) -> Option<Staged> {
        let (code, words) = (instruction.code(), instruction.operand_words());
        let (mut op, &[first, id, ref rest @ ..]) = (Op::Core(code), words) else { return None };
        if code == Code::Store {
            return rest.is_empty().then(|| self.store(first, id))?;
        }
        let Entity::Operand(Operand::Type(ty)) = self.lifter.index.slots.get(first).entity else { return None };
        let mut operands = rest.len();
        match (code, rest) {
            (Code::Load, &[pointer]) => self.load(ty, pointer),
            (Code::CompositeExtract, &[whole, ref path @ ..]) => self.extract(ty, whole, path),
            (Code::AccessChain, &[base, ref indices @ ..]) => self.access_chain(ty, base, indices),
            (Code::CompositeConstruct, parts) => self.construct(ty, parts),
            (Code::VectorShuffle, &[a, b, ref lanes @ ..]) => self.shuffle(ty, [a, b], lanes),
            (Code::Variable, &[class]) => self.variable(ty, class),
            (Code::VectorTimesScalar, &[vector, scalar]) => self.scale(ty, vector, scalar),
            (Code::VectorTimesMatrix | Code::MatrixTimesVector | Code::MatrixTimesMatrix | Code::Dot, &[a, b]) => {
                self.product(code, ty, [a, b])
            }
            (Code::ImageSampleImplicitLod, &[image, coordinate, ref mask @ ..]) if matches!(mask, [] | [0]) => {
                self.sample(ty, [image, coordinate], mask)
            }
            (Code::ExtInst, &[set, number, ref arguments @ ..])
                if let Entity::Set(Some(ExtSet::GlslStd450), _) = self.lifter.index.slots.get(set).entity =>
            {
                (op, operands) = (GlslStd450(number).into(), arguments.len());
                self.lane_by_lane(op, ty, arguments)
            }
            _ => self.lane_by_lane(op, ty, rest).or_else(|| self.plain(instruction.words(), ty)),
        }?;
        Some(Staged { op, ty, id, operands })
    }

    /// Stages what `id` stands for if that is in scope, and returns it with its type.
    #[inline(always)]
    fn stage(&mut self, id: u32) -> Option<(Operand, Type)> {
        let &Slot { entity: Entity::Operand(operand), ty, region, .. } = self.lifter.index.slots.get(id) else {
            return None;
        };
        self.body.stage(operand);
        self.lifter.regions.is_open(region).then_some((operand, ty))
    }

    /// The memory that a pointer to a `value` leads to, if that is of a known size.
    #[inline(always)]
    fn class_of(&self, pointer: Type, value: Type) -> Option<StorageClass> {
        let module = &self.lifter.module;
        let TypeKind::Pointer { class, pointee: Some(pointee), .. } = module.kind(pointer) else { return None };
        (pointee == value && value != Type::VOID && !(module.is_aggregate(value) && is_open(module, value)))
            .then_some(class)
    }

    #[inline(always)]
    fn load(&mut self, ty: Type, pointer: u32) -> Option<()> {
        let pointer = self.stage(pointer)?.1;
        self.class_of(pointer, ty).map(drop)
    }

    #[inline(always)]
    fn store(&mut self, pointer: u32, value: u32) -> Option<Staged> {
        use StorageClass as S;
        let (pointer, value) = (self.stage(pointer)?.1, self.stage(value)?.1);
        let class = self.class_of(pointer, value)?;
        matches!(class, S::Function | S::Output | S::Private | S::Workgroup | S::StorageBuffer | S::Uniform)
            .then_some(Staged { op: Op::Core(Code::Store), ty: Type::VOID, id: 0, operands: 2 })
    }

    #[inline(always)]
    fn variable(&mut self, ty: Type, class: u32) -> Option<()> {
        self.body.stage(Operand::Literal(class));
        let declared = self.class_of(ty, self.lifter.module.pointee(ty)?)?;
        holds(declared == StorageClass::Function && declared.0 == class)
    }

    #[inline(always)]
    fn extract(&mut self, ty: Type, whole: u32, path: &[u32]) -> Option<()> {
        let mut whole = self.stage(whole)?.1;
        for &index in path {
            self.body.stage(Operand::Literal(index));
            whole = match self.lifter.module.kind(whole) {
                TypeKind::Vector { component: part, count } | TypeKind::Matrix { column: part, count } => {
                    (index < count).then_some(part)
                }
                TypeKind::Array { element, .. } => (index < self.lifter.module.part_count(whole)?).then_some(element),
                _ => self.lifter.module.members(whole).get(index as usize).map(|member| member.ty),
            }?;
        }
        holds(whole == ty && !path.is_empty())
    }

    #[inline(always)]
    fn access_chain(&mut self, ty: Type, base: u32, indices: &[u32]) -> Option<()> {
        let base = self.stage(base)?.1;
        let TypeKind::Pointer { class, pointee: Some(mut part), .. } = self.lifter.module.kind(base) else {
            return None;
        };
        for &index in indices {
            let ((index, index_type), module) = (self.stage(index)?, &self.lifter.module);
            holds(index_type == Type::I32 || index_type == Type::U32)?;
            part = module.part_type(part, module.number(index))?;
        }
        let TypeKind::Pointer { class: found, pointee: Some(pointee), .. } = self.lifter.module.kind(ty) else {
            return None;
        };
        holds(found == class && pointee == part)
    }

    /// How many lanes a value has, if they are of this type.
    #[inline(always)]
    fn stage_lanes(&mut self, id: u32, component: Type) -> Option<u32> {
        let ty = self.stage(id)?.1;
        let summary = self.lifter.module.summary(ty);
        (summary.component == component && summary.lanes != 0).then_some(summary.lanes.into())
    }

    #[inline(always)]
    fn construct(&mut self, ty: Type, parts: &[u32]) -> Option<()> {
        let (summary, mut given) = (self.lifter.module.summary(ty), 0);
        if let TypeKind::Matrix { column, count } = self.lifter.module.kind(ty) {
            holds(parts.len() == count as usize)?;
            return parts.iter().try_for_each(|&part| holds(self.stage(part)?.1 == column));
        }
        holds(summary.lanes > 1)?;
        for &part in parts {
            given += self.stage_lanes(part, summary.component)?;
        }
        holds(given == summary.lanes.into())
    }

    #[inline(always)]
    fn shuffle(&mut self, ty: Type, [a, b]: [u32; 2], lanes: &[u32]) -> Option<()> {
        let summary = self.lifter.module.summary(ty);
        let (a, b) = (self.stage_lanes(a, summary.component)?, self.stage_lanes(b, summary.component)?);
        holds(summary.lanes > 1 && lanes.len() == summary.lanes.into() && a > 1 && b > 1)?;
        for &lane in lanes {
            holds(lane < a + b)?;
            self.body.stage(Operand::Literal(lane));
        }
        Some(())
    }

    #[inline(always)]
    fn scale(&mut self, ty: Type, vector: u32, scalar: u32) -> Option<()> {
        let (summary, given) = (self.lifter.module.summary(ty), (self.stage(vector)?.1, self.stage(scalar)?.1));
        holds(summary.kind == ScalarKind::Float && summary.lanes > 1 && given == (ty, summary.component))
    }

    /// A product of vectors and matrices of 32-bit floats.
    #[inline(never)]
    fn product(&mut self, code: Code, ty: Type, [a, b]: [u32; 2]) -> Option<()> {
        let (a, b, module) = (self.stage(a)?.1, self.stage(b)?.1, &self.lifter.module);
        let rows_and_columns = |ty| match (module.kind(ty), module.component_type(ty)) {
            (TypeKind::Matrix { column, count }, Type::F32) => Some((module.summary(column).lanes.into(), count)),
            (TypeKind::Vector { count: count @ ..=4, .. }, Type::F32) => Some((count, 1)),
            _ => None,
        };
        let (left, right) = (rows_and_columns(a)?, rows_and_columns(b)?);
        holds(match code {
            Code::Dot => a == b && left.1 == 1 && ty == Type::F32,
            Code::VectorTimesMatrix => left == (right.0, 1) && rows_and_columns(ty)? == (right.1, 1),
            _ => {
                let has_columns = right.1 > 1;
                has_columns == (code == Code::MatrixTimesMatrix)
                    && left.1 == right.0
                    && rows_and_columns(ty)? == (left.0, right.1)
            }
        })
    }

    /// A plain sample of floats from a flat texture.
    #[inline(never)]
    fn sample(&mut self, ty: Type, [image, coordinate]: [u32; 2], mask: &[u32]) -> Option<()> {
        let (combined, lanes) = (self.stage(image)?.1, self.stage_lanes(coordinate, Type::F32)?);
        mask.iter().for_each(|&word| self.body.stage(Operand::Literal(word)));
        let module = &self.lifter.module;
        let TypeKind::SampledImage(image) = module.kind(combined) else { return None };
        let image = module.as_image(image)?;
        holds(image.dim == Dim::Dim2D && !image.multisampled && lanes >= 2 + u32::from(image.arrayed))?;
        holds(image.texel == Type::F32 && module.kind(ty) == TypeKind::Vector { component: Type::F32, count: 4 })
    }

    /// Any other computation whose operands are single values and numbers, by the general rules of typing.
    #[inline(never)]
    fn plain(&mut self, words: &[u32], ty: Type) -> Option<()> {
        let instruction = RawInstruction::parse(words, 0).ok()?;
        let code = instruction.code();
        holds((Code::VectorExtractDynamic..=Code::FwidthCoarse).contains(&code) && code.has_result_type())?;
        for (kind, word) in instruction.plain_operands(2).filter(|_| ty != Type::VOID)? {
            match kind {
                OperandKind::LiteralInteger => self.body.stage(Operand::Literal(word)),
                _ => holds(self.stage(word)?.1 != Type::VOID)?,
            }
        }
        self.view().check_types(code.into(), ty, self.body.last_staged(words.len() - 3)).ok()
    }

    /// Arithmetic whose operands all have the result's type.
    #[inline(always)]
    fn lane_by_lane(&mut self, op: Op, ty: Type, operands: &[u32]) -> Option<()> {
        holds(alike(op).admits(self.lifter.module.summary(ty), operands.len()))?;
        for &operand in operands {
            holds(self.stage(operand)?.1 == ty)?;
        }
        Some(())
    }
}

#[inline(never)]
fn is_open(module: &Module, aggregate: Type) -> bool {
    module.is_runtime_sized(aggregate)
}

#[inline(always)]
fn holds(condition: bool) -> Option<()> {
    condition.then_some(())
}
