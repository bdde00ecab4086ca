//! Values and conditions, with only the parentheses and casts that they need.

use spirula_grammar::{Code, Decoration};
use spirula_ir::{Constant, Decorations, Local, Op, Operand};

use super::{Base, Node, OTHER, Precedence, Shape, Types, opposite, required_sign};
use crate::plan::{Condition, Home};

/// The spelling of constants.
pub(crate) trait Constants<'a>: Types<'a> {
    fn constant(&mut self, constant: Constant, context: Precedence);

    /// A scalar with these bits, or a vector with them in each lane.
    fn splat(&mut self, shape: Shape, bits: u64, context: Precedence);
}

/// The spelling of operations.
pub(crate) trait Expressions<'a>: Constants<'a> {
    fn operation(&mut self, node: Node<'_>, context: Precedence);

    /// Writes an integer with the other sign, if that needs no cast. Returns whether it did.
    #[inline]
    fn without_cast(&mut self, _operand: Operand, _shape: Shape, _context: Precedence) -> bool {
        false
    }

    /// Writes an argument that decides among overloads.
    #[inline]
    fn typed_value(&mut self, operand: Operand, shape: Shape) {
        self.value_as(operand, shape, Precedence::Lowest);
    }

    /// The sign in which the operation reads its integers; `None` where it makes no difference.
    #[inline]
    fn sign_for(&mut self, op: Op) -> Option<bool> {
        required_sign(op)
    }

    fn value(&mut self, operand: Operand, context: Precedence) {
        match operand {
            Operand::Constant(constant) => self.constant(constant, context),
            Operand::Local(local) => match self.plan().home(local) {
                Home::Variable(_) if self.body()[local].op.code() == Code::Variable => self.refuse("variable pointers"),
                Home::Variable(variable) => self.name(self.plan().name(variable)),
                _ => self.instruction(local, context),
            },
            _ => self.refuse("variable pointers"),
        }
    }

    /// The expression that computes an instruction.
    #[inline(always)]
    fn instruction(&mut self, local: Local, context: Precedence) {
        let notes = self.body().notes(local);
        let outer = std::mem::replace(&mut self.page().offset, notes.offset);
        if notes.decorations != Decorations::NONE {
            self.check_decorations(notes.decorations);
        }
        self.operation(self.node(local), context);
        self.page().offset = outer;
    }

    /// Refuses the decorations that change what an instruction computes.
    #[cold]
    fn check_decorations(&mut self, decorations: Decorations) {
        use Decoration as D;
        for kind in self.module().decorations(decorations).iter().map(|it| it.kind) {
            if [D::FPRoundingMode, D::SaturatedConversion, D::SaturatedToLargestFloat8NormalConversionEXT]
                .contains(&kind)
            {
                self.refuse(format_args!("the decoration {kind}"));
            }
        }
    }

    fn condition(&mut self, Condition { value, holds }: Condition, context: Precedence) {
        if holds {
            return self.value(value, context);
        }
        match self.inlined(value) {
            Some(node) if let Some(code) = opposite(node.op.code()) => {
                self.operation(Node { op: code.into(), ..node }, context)
            }
            Some(node) if node.op.code() == Code::LogicalNot => self.value(node.operands[0], context),
            _ => self.group(context > Precedence::Unary, |this| {
                this.put("!");
                this.value(value, Precedence::Postfix);
            }),
        }
    }

    /// Writes a value where `shape` is wanted.
    #[inline]
    fn value_as(&mut self, operand: Operand, shape: Shape, context: Precedence) {
        match self.shape_of(operand) {
            own if own == shape => self.value(operand, context),
            own => self.cast(operand, own, shape, context),
        }
    }

    /// As [`value_as`](Self::value_as), for a value whose own shape is another.
    fn cast(&mut self, operand: Operand, own: Shape, shape: Shape, context: Precedence) {
        if own.signed(shape.sign()) == shape {
            if let Some(bits) = self.module().splat_bits(operand) {
                return self.splat(shape, bits, context);
            }
            // A cast back to where a value came from undoes the first.
            if let Some(Node { op: Op::Core(Code::Bitcast), operands: &[source], .. }) = self.inlined(operand)
                && self.shape_of(source) == shape
            {
                return self.value(source, context);
            }
            if self.without_cast(operand, shape, context) {
                return;
            }
        }
        self.convert(own, shape, context, |this, context| this.value(operand, context));
    }

    /// Writes an integer with this sign, and anything else as it is.
    #[inline]
    fn value_signed(&mut self, operand: Operand, sign: Option<bool>, context: Precedence) {
        match sign {
            Some(signed) if self.module().sign(self.type_of(operand)) == Some(!signed) => {
                self.value_as(operand, self.shape_of(operand).signed(sign), context)
            }
            _ => self.value(operand, context),
        }
    }

    /// `(a, b, …)`, each in the shape given.
    fn arguments(&mut self, arguments: impl IntoIterator<Item = (Operand, Shape)>) {
        self.group(true, |this| this.commas(arguments, |this, (operand, shape)| this.typed_value(operand, shape)));
    }

    /// `(a, b, …)`, each as it is.
    fn plain_arguments(&mut self, operands: &[Operand]) {
        self.group(true, |this| this.commas(operands, |this, &operand| this.value(operand, Precedence::Lowest)));
    }

    /// A call of a function that gives `natural`, where the node's type is wanted.
    fn call(
        &mut self,
        node: Node<'_>,
        name: &str,
        natural: Shape,
        arguments: &[(Operand, Shape)],
        context: Precedence,
    ) {
        self.convert(natural, self.shape(node.ty), context, |this, _| {
            this.put(name);
            this.arguments(arguments.iter().copied());
        });
    }

    /// A numeric conversion, by way of a constructor.
    fn conversion(&mut self, node: Node<'_>, context: Precedence) {
        let (source, to, sign) = (node.operands[0], self.shape(node.ty), self.sign_for(node.op));
        if to == OTHER {
            return self.refuse_type(node.ty);
        }
        // From a float, the operation's sign decides the range. Between integers, only the source's sign matters.
        let from = self.shape_of(source).base;
        let is_from_float = from == Base::Float || from.encoding().is_some();
        let direct = if is_from_float { to.signed(sign) } else { to };
        self.convert(direct, to, context, |this, _| {
            this.construct(direct, |this| this.value_signed(source, sign, Precedence::Lowest))
        });
    }

    /// `v.zyx`, for a shuffle of one vector.
    fn swizzle(&mut self, operands: &[Operand]) {
        self.value(operands[0], Precedence::Postfix);
        self.put(".");
        operands[2..].iter().for_each(|lane| self.lane(lane.literal().unwrap_or(0)));
    }

    /// Writes `v.x` if that is what these operands of an extraction come to, as most do. Returns whether it did.
    #[inline(always)]
    fn extract_lane(&mut self, operands: &[Operand]) -> bool {
        let &[vector, Operand::Literal(lane)] = operands else { return false };
        let is_vector = self.module().summary(self.type_of(vector)).lanes > 1;
        if is_vector {
            self.value(vector, Precedence::Postfix);
            self.dot_lane(lane);
        }
        is_vector
    }
}
