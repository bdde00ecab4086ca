//! Cooperative matrices, and the tensor layouts and views that address them.

use rustc_hash::FxHashSet;
use spirula_grammar::{
    Code as C, CooperativeMatrixOperands as Signs, CooperativeMatrixReduce as Reduce, MemoryAccess,
    TensorAddressingOperands as Addressing,
};
use spirula_ir::{Func, Local, Module, Op, Operand, Type, TypeKind};

use super::Printer;
use super::features as f;
use crate::print::prelude::*;
use crate::print::{INT, Node, OTHER, Precedence, UINT, required_sign};

const SCOPES: [&str; 4] = ["", "", "gl_ScopeWorkgroup", "gl_ScopeSubgroup"];
const USES: [&str; 3] = ["gl_MatrixUseA", "gl_MatrixUseB", "gl_MatrixUseAccumulator"];
const LAYOUTS: [&str; 2] = ["gl_CooperativeMatrixLayoutRowMajor", "gl_CooperativeMatrixLayoutColumnMajor"];

/// Whether GLSL gives the result through an argument.
#[inline]
pub(super) fn fills_variable(code: C) -> bool {
    matches!(
        code,
        C::CooperativeMatrixLoadKHR
            | C::CooperativeMatrixLoadTensorNV
            | C::CooperativeMatrixPerElementOpEXT
            | C::CooperativeMatrixReduceEXT
            | C::CooperativeMatrixTransposeNV
    )
}

/// The functions that are passed to an instruction, whose parameters GLSL wants to be constant.
pub(super) fn callbacks(module: &Module) -> FxHashSet<Func> {
    let mut callbacks = FxHashSet::default();
    if module.functions.len() > 1 && module.all_types().any(|ty| is_matrix(module, ty)) {
        for body in module.functions.values().map(|function| &function.body) {
            let operands =
                body.order.iter().filter(|&&it| fills_variable(body[it].op.code())).flat_map(|&it| body.operands(it));
            callbacks.extend(
                operands.filter_map(|&it| if let Operand::Function(callback) = it { Some(callback) } else { None }),
            );
        }
    }
    callbacks
}

#[inline]
pub(super) fn is_matrix(module: &Module, ty: Type) -> bool {
    matches!(module.kind(ty), TypeKind::CooperativeMatrix { .. })
}

impl Printer<'_> {
    /// A constant as a parameter of a type, by its name among `words` if it has one.
    fn type_parameter(&mut self, constant: Operand, words: &[&str]) {
        match (self.module.number(constant), self.type_of(constant)) {
            (None, _) | (_, Type::BOOL) => self.value(constant, Precedence::Postfix),
            (Some(number), _) => match words.get(number as usize).filter(|word| !word.is_empty()) {
                Some(word) => self.put(word),
                None => self.state.out.number(number),
            },
        }
    }

    pub(super) fn matrix_type(&mut self, component: Type, shape: &[Operand]) {
        let &[scope, rows, columns, usage] = shape else { return self.refuse("NVIDIA's first cooperative matrices") };
        self.require(f::COOPERATIVE_MATRIX);
        self.require(f::MEMORY_SCOPES);
        self.require_if(self.module.number(scope) == Some(2), f::COOPERATIVE_MATRIX_2);
        self.put("coopmat<");
        self.element_name(component);
        for (parameter, words) in [(scope, &SCOPES[..]), (rows, &[]), (columns, &[]), (usage, &USES)] {
            self.put(", ");
            self.type_parameter(parameter, words);
        }
        self.put(">");
    }

    /// The type of a tensor layout or view, or with `is_created` a new one.
    pub(super) fn tensor_type(&mut self, ty: Type, is_created: bool) {
        let TypeKind::Extension { code, operands } = self.module.kind(ty) else { return };
        self.require(f::COOPERATIVE_MATRIX);
        self.require(f::COOPERATIVE_MATRIX_2);
        self.put(match (code, is_created) {
            (C::TypeTensorLayoutNV, false) => "tensorLayoutNV<",
            (C::TypeTensorLayoutNV, true) => "createTensorLayoutNV(",
            (C::TypeTensorViewNV, false) => "tensorViewNV<",
            (C::TypeTensorViewNV, true) => "createTensorViewNV(",
            _ => return self.refuse(format_args!("the type {}", self.module.type_name(ty))),
        });
        self.commas(self.module.list(operands), |this, &parameter| this.type_parameter(parameter, &[]));
        self.put(if is_created { ")" } else { ">" });
    }

    /// Refuses an operation that reads a matrix with the sign that it does not have.
    pub(super) fn check_matrix_sign(&mut self, op: Op, ty: Type) {
        if self.module.sign(ty).zip(required_sign(op)).is_some_and(|(has, needs)| has != needs) {
            self.refuse(format_args!("{op} on a cooperative matrix of the other sign"));
        }
    }

    pub(super) fn convert_matrix(&mut self, node: Node<'_>) {
        let (from, code) = (self.type_of(node.operands[0]), node.op.code());
        if code == C::Bitcast && self.module.sign(from).zip(self.module.sign(node.ty)).is_none() {
            return self.refuse("a bit cast of a cooperative matrix of floats");
        }
        self.check_matrix_sign(node.op, if self.module.sign(from).is_some() { from } else { node.ty });
        let usage = |ty| {
            if let TypeKind::CooperativeMatrix { shape, .. } = self.module.kind(ty) {
                self.module.list(shape).last()
            } else {
                None
            }
        };
        self.require_if(usage(from) != usage(node.ty), f::COOPERATIVE_MATRIX_2);
        self.type_name(node.ty);
        self.plain_arguments(&node.operands[..1]);
    }

    /// `, array, index` for a pointer to an element.
    fn array_and_index(&mut self, pointer: Operand, access: Option<&Operand>) {
        self.note_access(pointer, access);
        self.put(", ");
        self.place_of_parent(pointer);
        match self.parent(pointer) {
            Some((array, index)) if matches!(self.module.kind(array), TypeKind::Array { .. }) => {
                self.next_argument(index, UINT)
            }
            _ => self.refuse("a cooperative matrix at an address that is not an array's element"),
        }
    }

    /// `, stride, layout`, from the layout, the stride and the memory operands.
    fn stride_and_layout(&mut self, operands: &[Operand]) {
        match operands.get(1) {
            Some(&stride) => self.next_argument(stride, UINT),
            None => self.put(", 0u"),
        }
        self.put(", ");
        match self.module.number(operands[0]) {
            Some(_) => self.type_parameter(operands[0], &LAYOUTS),
            None => self.value_as(operands[0], INT, Precedence::Lowest),
        }
    }

    /// `, array, index, layout` and the view and decoder, from the layout, the memory and the addressing operands.
    fn tensor_arguments(&mut self, pointer: Operand, operands: &[Operand]) {
        self.array_and_index(pointer, operands.get(1));
        self.next_argument(operands[0], OTHER);
        let with_parameter =
            MemoryAccess::Aligned | MemoryAccess::MakePointerAvailable | MemoryAccess::MakePointerVisible;
        let skipped =
            operands.get(1).and_then(|mask| mask.literal()).map_or(0, |mask| (mask & with_parameter.0).count_ones());
        let Some([Operand::Literal(mask), rest @ ..]) = operands.get(2 + skipped as usize..) else { return };
        if mask & !(Addressing::TensorView | Addressing::DecodeFunc).0 != 0 {
            self.refuse(format_args!("the tensor operands {}", Addressing(*mask)));
        }
        self.further_arguments(rest);
    }

    fn further_arguments(&mut self, operands: &[Operand]) {
        for &operand in operands {
            self.put(", ");
            match operand {
                Operand::Function(callback) => self.function_name(callback),
                _ => self.value(operand, Precedence::Lowest),
            }
        }
    }

    /// One of the instructions that [`fills_variable`] names.
    pub(super) fn fill_matrix(&mut self, result: Local) {
        let Node { op, operands, .. } = self.node(result);
        self.require_if(op.code() != C::CooperativeMatrixLoadKHR, f::COOPERATIVE_MATRIX_2);
        self.put(match op.code() {
            C::CooperativeMatrixLoadKHR => "coopMatLoad(",
            C::CooperativeMatrixLoadTensorNV => "coopMatLoadTensorNV(",
            C::CooperativeMatrixPerElementOpEXT => "coopMatPerElementNV(",
            C::CooperativeMatrixReduceEXT => "coopMatReduceNV(",
            _ => "coopMatTransposeNV(",
        });
        self.value(result.into(), Precedence::Lowest);
        match (op.code(), operands) {
            (C::CooperativeMatrixLoadKHR, &[pointer, ref rest @ ..]) => {
                self.array_and_index(pointer, rest.get(2));
                self.stride_and_layout(rest);
            }
            (C::CooperativeMatrixLoadTensorNV, &[pointer, _, ref rest @ ..]) => self.tensor_arguments(pointer, rest),
            (C::CooperativeMatrixReduceEXT, &[matrix, Operand::Literal(mask), combiner]) => {
                self.further_arguments(&[matrix]);
                self.put(match Reduce(mask) {
                    Reduce::Row => ", gl_CooperativeMatrixReduceRowNV",
                    Reduce::Column => ", gl_CooperativeMatrixReduceColumnNV",
                    both if both == Reduce::Row | Reduce::Column => ", gl_CooperativeMatrixReduceRowAndColumnNV",
                    _ => ", gl_CooperativeMatrixReduce2x2NV",
                });
                self.further_arguments(&[combiner]);
            }
            _ => self.further_arguments(operands),
        }
        self.put(")");
    }

    fn multiply_add(&mut self, node: Node<'_>) {
        let (matrices, mask) = node.operands.split_at(3);
        let mask = Signs(mask.first().and_then(|mask| mask.literal()).unwrap_or(0));
        let bits = [
            Signs::MatrixASignedComponentsKHR,
            Signs::MatrixBSignedComponentsKHR,
            Signs::MatrixCSignedComponentsKHR,
            Signs::MatrixResultSignedComponentsKHR,
        ];
        let types = matrices.iter().map(|&matrix| self.type_of(matrix)).chain([node.ty]);
        let signs_agree =
            types.zip(bits).all(|(ty, bit)| self.module.sign(ty).is_none_or(|sign| sign == mask.contains(bit)));
        if !signs_agree || self.type_of(matrices[2]) != node.ty {
            return self
                .refuse("a product of cooperative matrices that changes a type or reads one with the other sign");
        }
        self.put("coopMatMulAdd(");
        self.commas(matrices, |this, &matrix| this.value(matrix, Precedence::Lowest));
        self.put(if mask.contains(Signs::SaturatingAccumulationKHR) {
            ", gl_MatrixOperandsSaturatingAccumulation)"
        } else {
            ")"
        });
    }

    /// Returns whether the instruction is one on matrices, tensor layouts or tensor views.
    pub(super) fn matrix_operation(&mut self, node: Node<'_>, context: Precedence) -> bool {
        match (node.op.code(), node.operands) {
            (
                code @ (C::CooperativeMatrixStoreKHR | C::CooperativeMatrixStoreTensorNV),
                &[pointer, matrix, ref rest @ ..],
            ) => {
                let is_plain = code == C::CooperativeMatrixStoreKHR;
                self.put(if is_plain { "coopMatStore(" } else { "coopMatStoreTensorNV(" });
                self.value(matrix, Precedence::Lowest);
                if is_plain {
                    self.array_and_index(pointer, rest.get(2));
                    self.stride_and_layout(rest);
                } else {
                    self.tensor_arguments(pointer, rest);
                }
                self.put(")");
            }
            (C::CooperativeMatrixMulAddKHR, _) => self.multiply_add(node),
            (C::CooperativeMatrixConvertNV, _) => self.convert_matrix(node),
            (C::CooperativeMatrixLengthKHR, &[Operand::Type(matrix)]) => {
                self.convert(INT, self.shape(node.ty), context, |this, _| {
                    this.zero(matrix);
                    this.put(".length()");
                });
            }
            (C::CreateTensorLayoutNV | C::CreateTensorViewNV, _) => self.tensor_type(node.ty, true),
            (code, operands) => {
                let Some(name) = tensor_function(code) else { return false };
                let arguments: Vec<_> =
                    operands.iter().map(|&it| (it, self.shape_of(it).signed(Some(false)))).collect();
                self.call(node, name, OTHER, &arguments, context);
            }
        }
        true
    }
}

fn tensor_function(code: C) -> Option<&'static str> {
    Some(match code {
        C::TensorLayoutSetDimensionNV => "setTensorLayoutDimensionNV",
        C::TensorLayoutSetStrideNV => "setTensorLayoutStrideNV",
        C::TensorLayoutSliceNV => "sliceTensorLayoutNV",
        C::TensorLayoutSetClampValueNV => "setTensorLayoutClampValueNV",
        C::TensorLayoutSetBlockSizeNV => "setTensorLayoutBlockSizeNV",
        C::TensorViewSetDimensionNV => "setTensorViewDimensionsNV",
        C::TensorViewSetStrideNV => "setTensorViewStrideNV",
        C::TensorViewSetClipNV => "setTensorViewClipNV",
        _ => return None,
    })
}
