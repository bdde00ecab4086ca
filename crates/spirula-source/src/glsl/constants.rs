//! Constants. Scalars, vectors and matrices are written in place; aggregates and specialized ones are declared.

use spirula_grammar::{Code, Decoration};
use spirula_ir::{Constant, ConstantKind, Flags, Op, Operand, Type, TypeKind};

use super::Printer;
use super::features as f;
use crate::bindings;
use crate::print::prelude::*;
use crate::print::{Base, Constants, FLOAT, Node, Precedence, Shape};

/// The most scalars that are spelled out for one aggregate of zeros or of one repeated value.
const MAX_SPELLED_OUT: u64 = 256;

/// The most parts of an array that repeats one value.
const MAX_REPLICATED: u32 = 4096;

impl<'a> Constants<'a> for Printer<'a> {
    #[inline]
    fn constant(&mut self, constant: Constant, context: Precedence) {
        let data = &self.module.constants[constant];
        match data.kind {
            ConstantKind::Scalar(bits) => self.scalar(self.shape(data.ty), bits, context),
            _ if data.specialized || self.module.is_aggregate(data.ty) => self.constant_name(constant),
            _ => self.constant_value(constant, context),
        }
    }

    fn splat(&mut self, shape: Shape, bits: u64, context: Precedence) {
        if shape.lanes == 1 {
            return self.scalar(shape, bits, context);
        }
        self.construct(shape, |this| this.scalar(shape.times(1), bits, Precedence::Lowest));
    }
}

impl Printer<'_> {
    pub(super) fn scalar(&mut self, shape: Shape, bits: u64, context: Precedence) {
        self.component_names(shape);
        let unused = 64 - u32::from(shape.bits.max(1));
        let signed = (bits << unused) as i64 >> unused;
        match (shape.base, shape.bits) {
            (Base::Bool, _) => self.put(if bits == 0 { "false" } else { "true" }),
            (Base::Float, _) => self.float(shape, bits, context),
            (base, _) if let Some(encoding) = base.encoding() => self
                .construct(shape, |this| this.float(FLOAT, encoding.value(bits).to_bits().into(), Precedence::Lowest)),
            (Base::Int, 8 | 16) => self.construct(shape, |this| this.state.out.number(signed)),
            (Base::Uint, 8 | 16) => self.construct(shape, |this| this.state.out.number(bits)),
            // The most negative number has no literal: its digits alone overflow.
            (Base::Int, 32) if signed == i32::MIN.into() && self.profile.is_legacy() => self.put("(-2147483647 - 1)"),
            (Base::Int, _) if signed == i64::MIN >> unused => {
                self.construct(shape, |this| this.hexadecimal(shape.bits, bits))
            }
            (Base::Int, _) => self.group(signed < 0 && context > Precedence::Unary, |this| {
                this.state.out.number(signed);
                this.put(if shape.bits == 64 { "l" } else { "" });
            }),
            _ if bits >= 1 << 24 || bits >= 255 && (bits + 1).is_power_of_two() => self.hexadecimal(shape.bits, bits),
            _ => {
                self.state.out.number(bits);
                self.put(if shape.bits == 64 { "ul" } else { "u" });
            }
        }
    }

    fn hexadecimal(&mut self, width: u8, bits: u64) {
        self.put("0x");
        for shift in (0..=bits.max(1).ilog2() / 4).rev() {
            self.state.out.char(char::from(b"0123456789ABCDEF"[(bits >> (4 * shift)) as usize & 15]));
        }
        self.put(if width == 64 { "ul" } else { "u" });
    }

    fn float(&mut self, shape: Shape, bits: u64, context: Precedence) {
        let single =
            if shape.bits == 16 { half::f16::from_bits(bits as u16).to_f32() } else { f32::from_bits(bits as u32) };
        let value = if shape.bits == 64 { f64::from_bits(bits) } else { single.into() };
        // Compilers read the smallest doubles as zero.
        if !value.is_finite() || value != 0.0 && value.abs() < 1e-300 {
            return self.reinterpret(Shape { base: Base::Uint, ..shape }, shape, |this, from| {
                this.scalar(from, bits, Precedence::Lowest)
            });
        }
        self.group(value.is_sign_negative() && context > Precedence::Unary, |this| match shape.bits {
            64 => {
                this.state.out.f64(value);
                this.put("lf");
            }
            width => {
                this.state.out.f32(single);
                this.put(if width == 16 { "hf" } else { "" });
            }
        });
    }

    /// The expression that gives a constant.
    fn constant_value(&mut self, constant: Constant, context: Precedence) {
        let data = self.module.constants[constant];
        let operands = self.module.list(data.kind.operands());
        let node = |code| Node { op: Op::Core(code), ty: data.ty, operands, flags: Flags::empty() };
        match data.kind {
            ConstantKind::Scalar(bits) | ConstantKind::Specializable(bits) => {
                self.scalar(self.shape(data.ty), bits, context)
            }
            ConstantKind::Null | ConstantKind::Undefined => self.zero(data.ty),
            ConstantKind::Composite(_) => {
                match self.module.splat_bits(constant.into()).filter(|_| self.shape(data.ty).lanes > 1) {
                    Some(bits) => self.splat(self.shape(data.ty), bits, context),
                    None => self.operation(node(Code::CompositeConstruct), context),
                }
            }
            ConstantKind::Instruction(Code::ConstantCompositeReplicateEXT, _) => self.replicate(data.ty, operands[0]),
            ConstantKind::Operation(code, _) => self.specialized_operation(node(code), context),
            ConstantKind::Instruction(code, _) => self.refuse(code),
        }
    }

    /// Only some expressions stay specializable in GLSL.
    fn specialized_operation(&mut self, node: Node<'_>, context: Precedence) {
        let is_vector = self.module.lanes(node.ty) > 1;
        match (node.op.code(), node.operands) {
            (Code::CompositeExtract, &[whole, ref path @ ..]) if self.shape_of(whole).base == Base::Other => {
                let mut path = path;
                let mut part = whole;
                while let (Some(ConstantKind::Composite(parts)), [index, rest @ ..]) =
                    (part.constant().map(|it| self.module.constants[it].kind), path)
                    && let Some(&next) = self.module.list(parts).get(index.literal().unwrap_or(0) as usize)
                {
                    (part, path) = (next, rest);
                }
                if self.shape_of(part).base == Base::Other
                    && !path.is_empty()
                    && part.constant().is_some_and(|it| self.module.constants[it].specialized)
                {
                    self.refuse("a part of a computed aggregate as a specialization constant");
                }
                self.value(part, Precedence::Postfix);
                self.parts(self.type_of(part), path);
            }
            (Code::SRem, &[a, b]) => self.remainder(node.ty, a, b, context),
            // OpenGL leaves `%` undefined for negative numbers.
            (Code::SMod, &[a, b]) if self.profile.is_open_gl() && !is_vector => {
                let signed = self.shape(node.ty).signed(Some(true));
                self.convert(signed, self.shape(node.ty), context, |this, _| {
                    let [x, y] =
                        [a, b].map(|operand| this.spelled(|this| this.value_as(operand, signed, Precedence::Unary)));
                    let rest = format!("{x} - {y} * ({x} / {y})");
                    this.put(&format!("({rest} + ({rest} != 0 && ({x} < 0) != ({y} < 0) ? {y} : 0))"));
                });
            }
            (Code::SMod, _) if self.profile.is_open_gl() => self.refuse("SMod on vectors as a specialization constant"),
            (Code::VectorShuffle, &[first, second, ref lanes @ ..]) => {
                let split = self.module.lanes(self.type_of(first));
                self.construct(self.shape(node.ty), |this| {
                    this.commas(lanes.iter().filter_map(|lane| lane.literal()), |this, lane| {
                        let (vector, lane) = if lane < split { (first, lane) } else { (second, (lane - split) % 4) };
                        this.value(vector, Precedence::Postfix);
                        this.part(this.type_of(vector), Operand::Literal(lane));
                    });
                });
            }
            (Code::CompositeInsert, &[part, whole, Operand::Literal(chosen)]) if is_vector => {
                self.construct(self.shape(node.ty), |this| {
                    this.commas(0..this.module.lanes(node.ty), |this, lane| {
                        this.value(if lane == chosen { part } else { whole }, Precedence::Postfix);
                        if lane != chosen {
                            this.part(node.ty, Operand::Literal(lane));
                        }
                    });
                });
            }
            (code, _)
                if matches!(code, Code::CompositeInsert | Code::QuantizeToF16)
                    || is_vector && (code == Code::Select || self.shape(node.ty).base == Base::Bool) =>
            {
                self.refuse(format_args!("{code} on {} as a specialization constant", self.module.type_name(node.ty)));
            }
            _ => self.operation(node, context),
        }
    }

    fn remainder(&mut self, ty: Type, a: Operand, b: Operand, context: Precedence) {
        let signed = self.shape(ty).signed(Some(true));
        self.convert(signed, self.shape(ty), context, |this, _| {
            for (operand, before) in [(a, "("), (b, " - "), (a, " * ("), (b, " / ")] {
                this.put(before);
                this.value_as(operand, signed, Precedence::Unary);
            }
            this.put("))");
        });
    }

    pub(super) fn replicate(&mut self, ty: Type, part: Operand) {
        let count = if self.module.lanes(ty) > 1 || super::cooperative::is_matrix(self.module, ty) {
            Some(1)
        } else {
            self.module.part_count(ty)
        };
        let Some(count) = count.filter(|&count| count == 1 || count <= MAX_REPLICATED && part.constant().is_some())
        else {
            return self.refuse(format_args!("replicating a value into {}", self.module.type_name(ty)));
        };
        self.type_name(ty);
        self.plain_arguments(&vec![part; count as usize]);
    }

    /// Recursion is bounded by the depth of types, and the text by [`MAX_SPELLED_OUT`].
    pub(super) fn zero(&mut self, ty: Type) {
        if matches!(self.module.kind(ty), TypeKind::Extension { .. }) {
            return self.tensor_type(ty, true);
        }
        let shape = self.shape(ty);
        if shape.base != Base::Other {
            return self.splat(shape, 0, Precedence::Lowest);
        }
        self.type_name(ty);
        self.put("(");
        match self.module.kind(ty) {
            TypeKind::Pointer { .. } => {
                self.require(f::BUFFER_REFERENCE_UVEC2);
                self.put("uvec2(0u)");
            }
            TypeKind::Matrix { .. } | TypeKind::CooperativeMatrix { .. } => {
                self.scalar(self.shape(self.module.component_type(ty)), 0, Precedence::Lowest)
            }
            _ => match self.module.part_count(ty).unwrap_or(0) {
                0 => self.put("0"),
                count => self.commas(0..count, |this, index| {
                    this.zero(this.module.part_type(ty, Some(index)).unwrap_or(Type::BOOL))
                }),
            },
        }
        self.put(")");
    }

    /// Whether the zero of a type is too long, or of too uncertain a length, to spell out.
    pub(super) fn is_long_zero(&self, ty: Type) -> bool {
        self.count_zeros(ty, &mut { MAX_SPELLED_OUT }).is_none()
    }

    /// Takes the number of scalars and constructors in a zero from `room`; `None` if there are too many.
    fn count_zeros(&self, ty: Type, room: &mut u64) -> Option<()> {
        *room = room.checked_sub(1)?;
        if !self.module.is_aggregate(ty) {
            return Some(());
        }
        (0..self.module.part_count(ty)?)
            .try_for_each(|index| self.count_zeros(self.module.part_type(ty, Some(index))?, room))
    }

    pub(super) fn declare_constant(&mut self, constant: Constant) {
        let data = self.module.constants[constant];
        let id = self.module.decoration_number(data.decorations, Decoration::SpecId);
        let id = id.filter(|_| matches!(data.kind, ConstantKind::Specializable(_)));
        // `local_size_x_id` declares a constant too, and glslang lets one more have its id.
        let is_axis =
            |&(_, default): &(usize, u64)| data.kind == ConstantKind::Specializable(default) && data.ty == Type::U32;
        if let Some(id) = id.filter(|_| self.profile.is_open_gl()) {
            self.put("const ");
            self.element_name(data.ty);
            self.put(" ");
            self.constant_name(constant);
            self.put(" = ");
            self.specialized_value(id, self.shape(data.ty), self.module.default_bits(constant).unwrap_or(0));
            return self.put(";\n");
        }
        self.state.bindings.constants.extend(id.map(|id| bindings::Constant::new(id, None)));
        let axis = id.and_then(|id| self.workgroup_axis(id)).filter(is_axis).map(|axis| axis.0);
        let first_with_id =
            id.filter(|_| axis.is_none()).map(|id| *self.state.symbols.specialized.entry(id).or_insert(constant));
        if let Some(id) = id.filter(|_| first_with_id == Some(constant)) {
            self.put("layout(constant_id = ");
            self.state.out.number(id);
            self.put(") ");
        }
        let is_zero = matches!(data.kind, ConstantKind::Null | ConstantKind::Undefined);
        let is_long_zero = is_zero && self.is_long_zero(data.ty);
        // Only scalars and vectors can be both constant and specialized.
        let is_variable = data.specialized && !self.profile.is_open_gl() && self.shape(data.ty).base == Base::Other;
        self.put(if is_variable { "" } else { "const " });
        self.element_name(data.ty);
        self.put(" ");
        self.constant_name(constant);
        self.dimensions(data.ty);
        self.put(" = ");
        match (axis, first_with_id.filter(|&first| first != constant)) {
            (Some(axis), _) => self.put(["gl_WorkGroupSize.x", "gl_WorkGroupSize.y", "gl_WorkGroupSize.z"][axis]),
            (None, None) if is_long_zero => {
                self.require(f::NULL_INITIALIZER);
                self.put("{}");
            }
            (None, None) => self.constant_value(constant, Precedence::Lowest),
            _ => self.refuse(format_args!("two specialization constants with the id {}", id.unwrap_or(0))),
        }
        self.put(";\n");
    }
}
