//! What each operand of each debug instruction must be. An instruction that has no row is one that spirv-val leaves
//! unchecked.

use spirula_grammar::ShaderDebugInfo as D;

use super::Dialect;

/// What an operand must be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Want {
    Any,
    Text,
    /// A literal in the OpenCL set, and a constant that stands for one in the shader set.
    Number,
    /// The same, or a specialization constant.
    LateNumber,
    Constant,
    ConstantOrNone,
    /// One of these debug instructions.
    Of(&'static [D]),
    Type,
    TypeOrParameter,
    ReturnType,
    /// The size of one dimension of an array.
    Length,
    /// An index of `DebugValue`.
    Index,
    Integer,
    /// What a global variable has become.
    Global,
    /// The storage of a local variable.
    Local,
    Function,
    FunctionOrNone,
}

use Want::*;

const SOURCE: Want = Of(&[D::DebugSource]);
const SCOPE: Want = Of(&[D::DebugCompilationUnit, D::DebugFunction, D::DebugLexicalBlock, D::DebugTypeComposite]);
const BASIC: Want = Of(&[D::DebugTypeBasic]);
const COMPOSITE: Want = Of(&[D::DebugTypeComposite]);
const MEMBER: Want = Of(&[D::DebugTypeMember]);
const PART: Want = Of(&[D::DebugTypeMember, D::DebugFunction, D::DebugTypeInheritance]);
const SIGNATURE: Want = Of(&[D::DebugTypeFunction]);
const FUNCTION: Want = Of(&[D::DebugFunction]);
const DECLARATION: Want = Of(&[D::DebugFunctionDeclaration]);
const INLINED: Want = Of(&[D::DebugInlinedAt]);
const VARIABLE: Want = Of(&[D::DebugLocalVariable]);
const EXPRESSION: Want = Of(&[D::DebugExpression]);

/// The operands in order, and then those that repeat to the end. The two sets number their instructions alike.
#[rustfmt::skip]
pub(super) fn signature(operation: D, dialect: Dialect) -> (&'static [Want], &'static [Want]) {
    const N: Want = Number;
    let is_shader = dialect == Dialect::Shader;
    match operation {
        D::DebugCompilationUnit => (&[N, N, SOURCE, N], &[]),
        D::DebugSource => (&[Text, Text], &[]),
        D::DebugSourceContinued | D::DebugStoragePath => (&[Text], &[]),
        D::DebugBuildIdentifier => (&[Text, N], &[]),
        D::DebugEntryPoint => (&[FUNCTION, Of(&[D::DebugCompilationUnit]), Text, Text], &[]),

        D::DebugTypeBasic => (&[Text, Constant, N, N, N], &[]),
        D::DebugTypePointer => (&[Type, N, N], &[]),
        D::DebugTypeQualifier => (&[Type, N], &[]),
        D::DebugTypeArray => (&[Type], &[Length]),
        D::DebugTypeVector => (&[BASIC, N], &[]),
        D::DebugTypeMatrix => (&[Of(&[D::DebugTypeVector]), N], &[]),
        D::DebugTypeVectorIdEXT => (&[BASIC, LateNumber], &[]),
        D::DebugTypeCooperativeMatrixKHR => (&[BASIC, LateNumber, LateNumber, LateNumber, LateNumber], &[]),
        D::DebugTypedef => (&[Text, BASIC, SOURCE, N, N, SCOPE], &[]),
        D::DebugTypeFunction => (&[N, ReturnType], &[TypeOrParameter]),
        D::DebugTypeEnum => (&[Text, Type, SOURCE, N, N, SCOPE, Constant, N], &[Constant, Text]),
        D::DebugTypeComposite => (&[Text, Any, SOURCE, N, N, SCOPE, Text, ConstantOrNone, N], &[PART]),
        D::DebugTypeMember if is_shader => (&[Text, TypeOrParameter, SOURCE, N, N, Constant, Constant, N, Constant], &[]),
        D::DebugTypeMember => (&[Text, TypeOrParameter, SOURCE, N, N, COMPOSITE, Constant, Constant, N, Constant], &[]),
        D::DebugTypeInheritance if is_shader => (&[COMPOSITE, Constant, Constant, N], &[]),
        D::DebugTypeInheritance => (&[COMPOSITE, COMPOSITE, Constant, Constant], &[]),
        D::DebugTypeTemplate => (
            &[Of(&[D::DebugTypeComposite, D::DebugFunction])],
            &[Of(&[D::DebugTypeTemplateParameter, D::DebugTypeTemplateTemplateParameter])],
        ),
        D::DebugTypeTemplateParameter => (&[Text, Type, ConstantOrNone, SOURCE, N, N], &[]),

        D::DebugFunctionDeclaration => (&[Text, SIGNATURE, SOURCE, N, N, SCOPE, Text, N], &[]),
        D::DebugFunction if is_shader => (&[Text, SIGNATURE, SOURCE, N, N, SCOPE, Text, N, N, DECLARATION], &[]),
        D::DebugFunction => (&[Text, SIGNATURE, SOURCE, N, N, SCOPE, Text, N, N, FunctionOrNone, DECLARATION], &[]),
        D::DebugFunctionDefinition => (&[FUNCTION, Function], &[]),
        D::DebugLexicalBlock => (&[SOURCE, N, N, SCOPE, Text], &[]),
        D::DebugScope => (&[SCOPE, INLINED], &[]),
        D::DebugInlinedAt => (&[N, SCOPE, INLINED], &[]),
        D::DebugLine => (&[SOURCE, N, N, N, N], &[]),

        D::DebugGlobalVariable => (&[Text, Type, SOURCE, N, N, SCOPE, Text, Global, Any, MEMBER], &[]),
        D::DebugLocalVariable => (&[Text, TypeOrParameter, SOURCE, N, N, SCOPE, N, N], &[]),
        D::DebugDeclare => (&[VARIABLE, Local, EXPRESSION], &[Integer]),
        D::DebugValue => (&[VARIABLE, Any, EXPRESSION], &[Index]),
        D::DebugOperation => (&[], &[N]),
        D::DebugExpression => (&[], &[Of(&[D::DebugOperation])]),
        _ => (&[], &[]),
    }
}

/// Which of its operands is the source, where a line and a column follow it.
pub(super) fn source_operand(operation: D) -> Option<usize> {
    match operation {
        D::DebugLexicalBlock => Some(0),
        D::DebugTypedef | D::DebugTypeEnum | D::DebugTypeComposite | D::DebugTypeMember => Some(2),
        D::DebugFunction | D::DebugFunctionDeclaration | D::DebugGlobalVariable | D::DebugLocalVariable => Some(2),
        D::DebugTypeTemplateParameter => Some(3),
        _ => None,
    }
}
