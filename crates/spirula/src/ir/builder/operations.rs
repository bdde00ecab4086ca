//! Every operation by its opcode, and short forms of the common ones.

use spirula_grammar::{Code as C, ImageOperands, MemorySemantics, Scope, Version};
use spirula_ir::{self as inner, ConstantKind, Flags, Op, TypeKind};

use super::{Builder, Function, Held, Operand, Result, Type, Value, checked, misuse, require};
use crate::ir::Operation;

/// # Operations
///
/// An operation with no result gives a value of type `void`, which nothing takes.
impl Builder {
    /// Any operation whose operands are all values and imply its result type.
    pub fn op(&mut self, operation: impl Into<Operation>, operands: &[Value]) -> Result<Value> {
        let operands = self.own_values(operands)?;
        self.emit(operation.into().0, None, &operands)
    }

    /// Any operation, with the operands that SPIR-V lists after its result. With no `result`, the type is inferred.
    pub fn op_with(
        &mut self,
        operation: impl Into<Operation>,
        result: Option<Type>,
        operands: &[Operand<'_>],
    ) -> Result<Value> {
        let (op, result) = (operation.into().0, result.map(|ty| self.own_type(ty)).transpose()?);
        let operands = self.own_operands(op.code(), operands)?;
        self.emit(op, result, &operands)
    }

    /// Calls a function.
    pub fn call(&mut self, function: Function, arguments: &[Value]) -> Result<Value> {
        let mut operands = self.own_values(arguments)?;
        operands.insert(0, inner::Operand::Function(self.own_function(function)?));
        self.emit(C::FunctionCall.into(), None, &operands)
    }

    /// A vector, matrix, array or struct of these parts; a constant if they all are. One scalar fills a vector.
    pub fn construct(&mut self, ty: Type, parts: &[Value]) -> Result<Value> {
        let (ty, mut parts) = (self.own_type(ty)?, self.own_values(parts)?);
        let lanes = self.module.lanes(ty) as usize;
        match parts[..] {
            [whole] if lanes > 1 && self.view().type_of(whole) == ty => return self.wrap(whole),
            [scalar] => parts.resize(lanes, scalar),
            _ => {}
        }
        if parts.iter().all(|part| part.constant().is_some()) && (lanes == 1 || lanes == parts.len()) {
            let kind = ConstantKind::Composite(self.module.intern_list(&parts));
            checked(self.module.check_constant(ty, kind))?;
            let constant = self.module.intern_constant(ty, kind);
            return Ok(self.declared(constant));
        }
        self.emit(C::CompositeConstruct.into(), Some(ty), &parts)
    }

    /// A component, column, element or member of a value.
    pub fn extract(&mut self, composite: Value, index: u32) -> Result<Value> {
        self.op_with(C::CompositeExtract, None, &[composite.into(), Operand::Literal(index)])
    }

    /// The components of a vector that `lanes` spells with `xyzw` or `rgba`.
    pub fn swizzle(&mut self, vector: Value, lanes: &str) -> Result<Value> {
        let count = self.module.lanes(self.value_type(vector)?);
        self.shuffle(vector, &super::place::parse_swizzle(lanes, count)?)
    }

    /// `accept` where `condition` holds, and `reject` elsewhere.
    pub fn select(&mut self, condition: Value, accept: impl Into<Value>, reject: impl Into<Value>) -> Result<Value> {
        self.op(C::Select, &[condition, accept.into(), reject.into()])
    }

    /// The nearest value of another scalar type, or of a vector type with as many components.
    ///
    /// An integer is read by the sign of its type. `true` is one, and anything but zero is `true`.
    pub fn convert(&mut self, value: impl Into<Value>, ty: Type) -> Result<Value> {
        use TypeKind::{Bool, Float, Int};
        let value = value.into();
        let (from, to) = (self.value_type(value)?, self.own_type(ty)?);
        require(self.module.lanes(from) == self.module.lanes(to), "a conversion keeps the number of components")?;
        let kinds = [from, to].map(|ty| self.module.kind(self.module.component_type(ty)));
        let code = match kinds {
            _ if from == to => return Ok(value),
            [Bool, Int { .. } | Float { .. }] => {
                let one = if self.module.sign(to).is_some() { 1 } else { one_of_float(self.module.bits(to)) };
                let (one, zero) = (self.constant(ty, one)?, self.zero(ty)?);
                return self.select(value, one, zero);
            }
            [from_kind @ (Int { .. } | Float { .. }), Bool] => {
                let zero = self.zero(self.hand_out(from))?;
                return self.op(
                    if matches!(from_kind, Int { .. }) { C::INotEqual } else { C::FUnordNotEqual },
                    &[value, zero],
                );
            }
            [Int { bits, .. }, Int { bits: other, .. }] if bits == other => C::Bitcast,
            [Int { signed: true, .. }, Int { .. }] => C::SConvert,
            [Int { .. }, Int { signed: true, .. }] => {
                let unsigned = self.module.with_sign(to, false);
                let widened = self.convert(value, self.hand_out(unsigned))?;
                return self.convert(widened, ty);
            }
            [Int { .. }, Int { .. }] => C::UConvert,
            [Int { signed: true, .. }, Float { .. }] => C::ConvertSToF,
            [Int { .. }, Float { .. }] => C::ConvertUToF,
            [Float { .. }, Int { signed: true, .. }] => C::ConvertFToS,
            [Float { .. }, Int { .. }] => C::ConvertFToU,
            [Float { .. }, Float { .. }] => C::FConvert,
            _ => return Err(misuse("only scalars and vectors can be converted")),
        };
        self.op_with(code, Some(ty), &[value.into()])
    }

    /// Samples a texture that is combined with a sampler, at a level of detail or else at the one that derivatives give.
    pub fn sample(&mut self, sampled_image: Value, coordinate: Value, level: Option<Value>) -> Result<Value> {
        let Some(level) = level else { return self.op(C::ImageSampleImplicitLod, &[sampled_image, coordinate]) };
        let operands = [sampled_image.into(), coordinate.into(), Operand::Literal(ImageOperands::Lod.0), level.into()];
        self.op_with(C::ImageSampleExplicitLod, None, &operands)
    }

    /// Waits for the whole workgroup, and makes its writes to workgroup variables visible.
    pub fn barrier(&mut self) -> Result {
        let (scope, semantics) = (Scope::Workgroup, MemorySemantics::AcquireRelease | MemorySemantics::WorkgroupMemory);
        self.op(C::ControlBarrier, &[scope.into(), scope.into(), semantics.into()]).map(drop)
    }

    pub(super) fn shuffle(&mut self, vector: Value, lanes: &[u32]) -> Result<Value> {
        if let &[lane] = lanes {
            return self.extract(vector, lane);
        }
        let lanes = lanes.iter().map(|&lane| Operand::Literal(lane));
        self.op_with(C::VectorShuffle, None, &[vector.into(); 2].into_iter().chain(lanes).collect::<Vec<_>>())
    }

    fn wrap(&self, operand: inner::Operand) -> Result<Value> {
        let Some(local) = operand.local() else { return Ok(self.declared(operand)) };
        Ok(Value(Held::Local(self.open_function()?, local)))
    }

    pub(super) fn emit(&mut self, op: Op, result: Option<inner::Type>, operands: &[inner::Operand]) -> Result<Value> {
        checked(self.module.check_instruction_form(op, operands))?;
        let result = result.or_else(|| self.module.infer_result(&self.body, op, operands)).ok_or_else(|| {
            let types: Vec<_> =
                operands.iter().take(8).filter(|it| it.is_value()).map(|&it| self.name_of(it)).collect();
            misuse(format!(
                "the result type of {op} does not follow from ({}): check them, or give it",
                types.join(", ")
            ))
        })?;
        checked(self.view().check_operation(op, result, operands))?;
        checked(self.view().check_exactly(op, result, operands))?;
        if self.frames.is_empty() && self.is_constant_expression(op, result) {
            let kind = ConstantKind::Operation(op.code(), self.module.intern_list(operands));
            checked(self.module.check_constant(result, kind))?;
            let constant = self.module.intern_constant(result, kind);
            return Ok(self.declared(constant));
        }
        self.require_room()?;
        if matches!(op.code(), C::Return | C::ReturnValue) {
            checked(self.view().check_return(self.module.functions[self.open_function()?.function].result, operands))?;
        }
        let selects_whole = op.code() == C::Select
            && self.view().type_of(operands[0]) == inner::Type::BOOL
            && !self.module.is_scalar(result);
        if selects_whole || op.code() == C::CopyLogical {
            self.module.version = Version::new(1, 4);
        }
        let local = self.place(op, result, operands);
        if self.module.is_handle(result) || self.module.storage_class(result).is_some() {
            let sources = operands.iter().filter_map(|operand| operand.local());
            let flags: Flags = sources.map(|source| self.body[source].flags).collect();
            self.body[local].flags = flags & Flags::NON_UNIFORM;
        }
        self.wrap(local.into())
    }

    fn name_of(&self, value: inner::Operand) -> String {
        self.module.type_name(self.view().type_of(value)).to_string()
    }

    /// Whether a shader may have the pipeline evaluate the operation.
    #[rustfmt::skip]
    fn is_constant_expression(&self, op: Op, result: inner::Type) -> bool {
        let code = op.code();
        matches!(
            code,
            C::SConvert | C::FConvert | C::SNegate | C::Not | C::IAdd | C::ISub | C::IMul | C::UDiv | C::SDiv | C::UMod
                | C::SRem | C::SMod | C::VectorShuffle | C::CompositeExtract | C::CompositeInsert | C::QuantizeToF16
        ) || (C::LogicalEqual..=C::SLessThanEqual).contains(&code) && (code != C::Select || self.module.is_scalar(result))
            || (C::ShiftRightLogical..=C::BitwiseAnd).contains(&code)
    }
}

fn one_of_float(bits: Option<u8>) -> u64 {
    match bits {
        Some(16) => 0x3c00,
        Some(64) => 1f64.to_bits(),
        _ => 1f32.to_bits().into(),
    }
}
