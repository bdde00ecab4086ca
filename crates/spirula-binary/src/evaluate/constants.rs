//! The value of every constant in a module, after specialization.
//!
//! A composite holds the ids of its parts, so nested values share them. A part that folding makes gets a new id.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec::Vec;

use spirula_grammar::limits;
use spirula_grammar::{Code, Decoration};

use super::{Scalar, evaluate};
use crate::{Module, RawInstruction};

/// The most parts that fit into one `OpConstantComposite`.
const MOST_PARTS: u64 = 0xffff - 3;
/// Stands for an undefined component in `OpVectorShuffle`.
const NO_COMPONENT: u32 = u32::MAX;

/// The value of a constant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Constant {
    /// A Boolean or a number, null ones included.
    Scalar(Scalar),
    /// The ids of its parts.
    Composite(Arc<[u32]>),
    /// The id of the part that stands in every place.
    Replicated(u32),
    /// A composite of zeros, or a null pointer.
    Null,
    /// `OpUndef`.
    Undefined,
}

/// The constants of a module, with every `OpSpecConstantOp` folded.
///
/// A constant has no value if it depends on an address, on an undefined result such as a division by zero, on
/// arithmetic in a float format other than IEEE 754's, or on more than a million parts that folding had to make.
///
/// ```
/// use spirula_binary::{Binary, Constants, Module};
///
/// let words = [
///     0x0723_0203, 0x0001_0000, 0, 4, 0,
///     0x4_0047, 2, 1, 7,         // OpDecorate %2 SpecId 7
///     0x4_0015, 1, 32, 0,        // %1 = OpTypeInt 32 0
///     0x4_0032, 1, 2, 8,         // %2 = OpSpecConstant %1 8
///     0x6_0034, 1, 3, 132, 2, 2, // %3 = OpSpecConstantOp %1 IMul %2 %2
/// ];
/// let binary = Binary::from_words(&words)?;
/// let module = Module::new(&binary);
/// assert_eq!(Constants::new(&module, |_| None).scalar(3).unwrap().bits(), 64);
/// assert_eq!(Constants::new(&module, |spec_id| (spec_id == 7).then_some(5)).scalar(3).unwrap().bits(), 25);
/// # Ok::<(), spirula_binary::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Constants<'m> {
    pub(super) module: &'m Module<'m>,
    /// The type and value of each.
    pub(super) values: BTreeMap<u32, (u32, Constant)>,
    /// For each new id in order, the offset of the instruction that it must stand before.
    pub(super) made: Vec<(usize, u32)>,
    pub(super) bound: u32,
    offset: usize,
    parts_left: usize,
}

impl<'m> Constants<'m> {
    /// Evaluates every constant. `specialize` gives the bits for a `SpecId`, or `None` to keep the default.
    ///
    /// Bits beyond the constant's width are dropped, and a Boolean is true for anything but zero.
    pub fn new(module: &'m Module<'m>, mut specialize: impl FnMut(u32) -> Option<u64>) -> Self {
        let binary = module.binary();
        let last_id = binary.instructions().filter_map(RawInstruction::result_id).max().unwrap_or(0);
        let bound = binary.header().bound.max(last_id.saturating_add(1));
        let parts_left = limits::evaluate::parts(binary.words().len());
        let mut constants = Self { module, values: BTreeMap::new(), made: Vec::new(), bound, offset: 0, parts_left };
        for instruction in binary.instructions().take_while(|instruction| instruction.code() != Code::Function) {
            if let [_, ty, id, ref operands @ ..] = *instruction.words()
                && instruction.code().has_result_type()
            {
                constants.offset = instruction.offset();
                let given = || specialize(*module.decoration(id, Decoration::SpecId)?.first()?);
                if let Some(value) = constants.constant(instruction.code(), ty, operands, given) {
                    constants.values.entry(id).or_insert((ty, value));
                }
            }
        }
        constants
    }

    /// The value of the constant `id`, or of a part of one.
    pub fn get(&self, id: u32) -> Option<&Constant> {
        self.values.get(&id).map(|(_, value)| value)
    }

    /// The value of `id`, if it is a Boolean or a number.
    pub fn scalar(&self, id: u32) -> Option<Scalar> {
        if let Constant::Scalar(scalar) = self.get(id)? { Some(*scalar) } else { None }
    }

    fn constant(
        &mut self,
        code: Code,
        ty: u32,
        operands: &[u32],
        given: impl FnOnce() -> Option<u64>,
    ) -> Option<Constant> {
        let literal = match *operands {
            [low] => Some(u64::from(low)),
            [low, high] => Some(u64::from(high) << 32 | u64::from(low)),
            _ => None,
        };
        let bits = match code {
            Code::ConstantTrue | Code::ConstantFalse => (code == Code::ConstantTrue).into(),
            Code::SpecConstantTrue | Code::SpecConstantFalse => {
                given().map_or(code == Code::SpecConstantTrue, |bits| bits != 0).into()
            }
            Code::Constant => literal?,
            Code::SpecConstant => given().or(literal)?,
            Code::ConstantComposite | Code::SpecConstantComposite => {
                let known = operands.iter().all(|part| self.values.contains_key(part));
                return known.then(|| Constant::Composite(operands.into()));
            }
            Code::ConstantCompositeReplicateEXT | Code::SpecConstantCompositeReplicateEXT => {
                return operands
                    .first()
                    .filter(|part| self.values.contains_key(part))
                    .copied()
                    .map(Constant::Replicated);
            }
            Code::ConstantNull => return Some(self.null(ty)),
            Code::Undef => return Some(Constant::Undefined),
            Code::SpecConstantOp => {
                let (&operation, operands) = operands.split_first()?;
                let value = self.operation(Code(operation.try_into().ok()?), ty, operands)?;
                // Even shared parts cost words when the module is written.
                if let Constant::Composite(parts) = &value {
                    self.parts_left = self.parts_left.checked_sub(parts.len())?;
                }
                return Some(value);
            }
            _ => return None,
        };
        Some(Constant::Scalar(Scalar::new(self.width(ty)?, bits)))
    }

    fn operation(&mut self, code: Code, ty: u32, operands: &[u32]) -> Option<Constant> {
        match (code, operands) {
            (Code::CompositeExtract, [composite, indices @ ..]) => {
                let part = indices.iter().try_fold(*composite, |whole, &index| self.part(whole, index))?;
                self.get(part).cloned()
            }
            (Code::CompositeInsert, [object, composite, indices @ ..]) => self.insert(*object, *composite, indices),
            (Code::VectorShuffle, [first, second, components @ ..]) => {
                let (component_type, first_length) = self.vector(self.values.get(first)?.0)?;
                let parts = components.iter().map(|&component| match component.checked_sub(first_length) {
                    _ if component == NO_COMPONENT => self.make(component_type, Constant::Undefined),
                    None => self.part(*first, component),
                    Some(component) => self.part(*second, component),
                });
                parts.collect::<Option<_>>().map(Constant::Composite)
            }
            (Code::Select, &[condition, a, b]) if self.scalar(condition).is_some() => {
                self.get(if self.scalar(condition)?.bits() != 0 { a } else { b }).cloned()
            }
            (Code::Bitcast, &[source]) => self.bitcast(ty, source),
            _ => self.componentwise(code, ty, operands),
        }
    }

    fn componentwise(&mut self, code: Code, ty: u32, operands: &[u32]) -> Option<Constant> {
        let Some((component_type, length)) = self.vector(ty) else { return self.scalar_operation(code, ty, operands) };
        let parts = (0..length).map(|index| {
            let operands: Vec<_> = operands.iter().map(|&operand| self.part(operand, index)).collect::<Option<_>>()?;
            let value = self.scalar_operation(code, component_type, &operands)?;
            self.make(component_type, value)
        });
        parts.collect::<Option<_>>().map(Constant::Composite)
    }

    fn scalar_operation(&self, code: Code, ty: u32, operands: &[u32]) -> Option<Constant> {
        // A float type with a fourth word has an encoding of its own.
        let is_plain =
            |ty| self.module.definition(ty).is_some_and(|it| it.code() != Code::TypeFloat || it.words().len() == 3);
        let scalar = |id: &u32| self.scalar(*id).filter(|_| code == Code::Select || is_plain(self.values[id].0));
        let operands: Vec<_> = operands.iter().map(scalar).collect::<Option<_>>()?;
        let width = self.width(ty).filter(|_| code == Code::Select || is_plain(ty))?;
        evaluate(code, width, &operands).ok().map(Constant::Scalar)
    }

    /// The lower components hold the lower bits.
    fn bitcast(&mut self, ty: u32, source: u32) -> Option<Constant> {
        let sources = if self.scalar(source).is_some() { [source].into() } else { self.parts(source)? };
        let sources: Vec<_> = sources.iter().map(|&part| self.scalar(part)).collect::<Option<_>>()?;
        let mut bits = sources.iter().flat_map(|scalar| (0..scalar.width()).map(move |bit| scalar.bits() >> bit & 1));
        let mut take = |width| {
            let value = (0..width).try_fold(0, |value, bit| Some(value | bits.next()? << bit))?;
            Some(Constant::Scalar(Scalar::new(width, value)))
        };
        let Some((component_type, length)) = self.vector(ty) else { return take(self.width(ty)?) };
        let width = self.width(component_type)?;
        (0..length).map(|_| self.make(component_type, take(width)?)).collect::<Option<_>>().map(Constant::Composite)
    }

    fn insert(&mut self, object: u32, composite: u32, indices: &[u32]) -> Option<Constant> {
        let mut path = Vec::new();
        let mut whole = composite;
        for &index in indices {
            let parts = self.parts(whole)?;
            let ty = self.values.get(&whole)?.0;
            whole = *parts.get(index as usize)?;
            path.push((ty, parts, index as usize));
        }
        let (mut id, mut value) = (object, self.get(object)?.clone());
        while let Some((ty, mut parts, index)) = path.pop() {
            parts[index] = id;
            value = Constant::Composite(parts.into());
            if !path.is_empty() {
                id = self.make(ty, value.clone())?;
            }
        }
        Some(value)
    }

    fn parts(&mut self, id: u32) -> Option<Vec<u32>> {
        let length = self.length(self.values.get(&id)?.0).filter(|&length| length <= MOST_PARTS)?;
        (0..length as u32).map(|index| self.part(id, index)).collect()
    }

    /// The id of one part of the composite `id`.
    fn part(&mut self, id: u32, index: u32) -> Option<u32> {
        self.parts_left = self.parts_left.checked_sub(1)?;
        let (ty, value) = self.values.get(&id)?;
        self.length(*ty).filter(|&length| u64::from(index) < length)?;
        let ty = self.module.definition(*ty)?;
        let part_type = *ty.words().get(2 + if ty.code() == Code::TypeStruct { index as usize } else { 0 })?;
        match value {
            Constant::Composite(parts) => parts.get(index as usize).copied(),
            Constant::Replicated(part) => Some(*part),
            Constant::Null => self.make(part_type, self.null(part_type)),
            Constant::Undefined => self.make(part_type, Constant::Undefined),
            Constant::Scalar(_) => None,
        }
    }

    fn make(&mut self, ty: u32, value: Constant) -> Option<u32> {
        self.parts_left = self.parts_left.checked_sub(1)?;
        let id = self.bound;
        self.bound = id.checked_add(1)?;
        self.values.insert(id, (ty, value));
        self.made.push((self.offset, id));
        Some(id)
    }

    fn null(&self, ty: u32) -> Constant {
        self.width(ty).map_or(Constant::Null, |width| Constant::Scalar(Scalar::new(width, 0)))
    }

    fn width(&self, ty: u32) -> Option<u32> {
        let ty = self.module.definition(ty)?;
        match ty.code() {
            Code::TypeBool => Some(1),
            Code::TypeInt | Code::TypeFloat => ty.words().get(2).copied().filter(|width| (1..=64).contains(width)),
            _ => None,
        }
    }

    /// The component type and length of a vector type.
    fn vector(&self, id: u32) -> Option<(u32, u32)> {
        let ty =
            self.module.definition(id).filter(|ty| matches!(ty.code(), Code::TypeVector | Code::TypeVectorIdEXT))?;
        Some((*ty.words().get(2)?, self.length(id).filter(|&length| length <= MOST_PARTS)? as u32))
    }

    fn length(&self, ty: u32) -> Option<u64> {
        let ty = self.module.definition(ty)?;
        match (ty.code(), ty.words()) {
            (Code::TypeStruct, [_, _, members @ ..]) => Some(members.len() as u64),
            (Code::TypeVector | Code::TypeMatrix, &[_, _, _, length]) => Some(length.into()),
            (Code::TypeArray | Code::TypeVectorIdEXT, &[_, _, _, length]) => self.scalar(length).map(Scalar::bits),
            _ => None,
        }
    }
}
