//! Subgroup operations.

use spirula_grammar::{Code as C, GroupOperation, Scope};
use spirula_ir::Operand;

use super::Printer;
use super::expressions::{Node, Precedence};
use super::extensions::{SUBGROUP_BALLOT, SUBGROUP_BASIC};
use super::types::{Base, Shape};
use crate::signs::required_sign;

const VOTE: &str = "GL_KHR_shader_subgroup_vote";
const SHUFFLE: &str = "GL_KHR_shader_subgroup_shuffle";
const RELATIVE: &str = "GL_KHR_shader_subgroup_shuffle_relative";
const ARITHMETIC: &str = "GL_KHR_shader_subgroup_arithmetic";
const QUAD: &str = "GL_KHR_shader_subgroup_quad";

/// The last part of the function's name, and its extension.
#[rustfmt::skip]
fn function(code: C) -> Option<(&'static str, &'static str)> {
    Some(match code {
        C::GroupNonUniformElect => ("Elect", SUBGROUP_BASIC),
        C::GroupNonUniformAll => ("All", VOTE),
        C::GroupNonUniformAny => ("Any", VOTE),
        C::GroupNonUniformAllEqual => ("AllEqual", VOTE),
        C::GroupNonUniformBroadcast => ("Broadcast", SUBGROUP_BALLOT),
        C::GroupNonUniformBroadcastFirst => ("BroadcastFirst", SUBGROUP_BALLOT),
        C::GroupNonUniformBallot => ("Ballot", SUBGROUP_BALLOT),
        C::GroupNonUniformInverseBallot => ("InverseBallot", SUBGROUP_BALLOT),
        C::GroupNonUniformBallotBitExtract => ("BallotBitExtract", SUBGROUP_BALLOT),
        C::GroupNonUniformBallotBitCount => ("BitCount", SUBGROUP_BALLOT),
        C::GroupNonUniformBallotFindLSB => ("BallotFindLSB", SUBGROUP_BALLOT),
        C::GroupNonUniformBallotFindMSB => ("BallotFindMSB", SUBGROUP_BALLOT),
        C::GroupNonUniformShuffle => ("Shuffle", SHUFFLE),
        C::GroupNonUniformShuffleXor => ("ShuffleXor", SHUFFLE),
        C::GroupNonUniformShuffleUp => ("ShuffleUp", RELATIVE),
        C::GroupNonUniformShuffleDown => ("ShuffleDown", RELATIVE),
        C::GroupNonUniformIAdd | C::GroupNonUniformFAdd => ("Add", ARITHMETIC),
        C::GroupNonUniformIMul | C::GroupNonUniformFMul => ("Mul", ARITHMETIC),
        C::GroupNonUniformSMin | C::GroupNonUniformUMin | C::GroupNonUniformFMin => ("Min", ARITHMETIC),
        C::GroupNonUniformSMax | C::GroupNonUniformUMax | C::GroupNonUniformFMax => ("Max", ARITHMETIC),
        C::GroupNonUniformBitwiseAnd | C::GroupNonUniformLogicalAnd => ("And", ARITHMETIC),
        C::GroupNonUniformBitwiseOr | C::GroupNonUniformLogicalOr => ("Or", ARITHMETIC),
        C::GroupNonUniformBitwiseXor | C::GroupNonUniformLogicalXor => ("Xor", ARITHMETIC),
        C::GroupNonUniformQuadBroadcast => ("QuadBroadcast", QUAD),
        C::GroupNonUniformQuadSwap => ("", QUAD),
        C::GroupNonUniformRotateKHR => ("Rotate", "GL_KHR_shader_subgroup_rotate"),
        _ => return None,
    })
}

impl Printer<'_> {
    pub(super) fn subgroup_operation(&mut self, node: Node<'_>, context: Precedence) {
        let code = node.op.code();
        let Some((mut name, mut extension)) = function(code) else { return self.refuse(code) };
        let (scope, mut operands) = (Scope(self.fixed_number(node.operands[0])), &node.operands[1..]);
        if scope != Scope::Subgroup {
            return self.refuse(format_args!("{code} with the scope {scope}"));
        }
        let mut variant = "";
        match (code, operands) {
            (_, [Operand::Literal(operation), rest @ ..]) => {
                operands = rest;
                variant = match GroupOperation(*operation) {
                    GroupOperation::Reduce => "",
                    GroupOperation::InclusiveScan => "Inclusive",
                    GroupOperation::ExclusiveScan => "Exclusive",
                    GroupOperation::ClusteredReduce => "Clustered",
                    other => return self.refuse(format_args!("the group operation {other}")),
                };
                extension = if variant == "Clustered" { "GL_KHR_shader_subgroup_clustered" } else { extension };
            }
            (C::GroupNonUniformQuadSwap, &[_, direction]) => {
                name = ["QuadSwapHorizontal", "QuadSwapVertical", "QuadSwapDiagonal"]
                    [self.fixed_number(direction).min(2) as usize];
                operands = &operands[..1];
            }
            (C::GroupNonUniformRotateKHR, [_, _, _]) => variant = "Clustered",
            _ => {}
        }
        let result = self.shape(node.ty);
        let sign = if name.contains("Ballot") || name == "BitCount" { Some(false) } else { required_sign(node.op) };
        let value = operands.first().map_or(Shape::BOOL, |&value| self.shape_of(value).signed(sign));
        self.require(extension);
        self.require(match (value.base, value.bits) {
            (Base::Float, 16) => "GL_EXT_shader_subgroup_extended_types_float16",
            (Base::Float, _) | (_, 32) => "",
            (_, 8) => "GL_EXT_shader_subgroup_extended_types_int8",
            (_, 16) => "GL_EXT_shader_subgroup_extended_types_int16",
            _ => "GL_EXT_shader_subgroup_extended_types_int64",
        });
        let name = ["subgroup", if name == "BitCount" { "Ballot" } else { "" }, variant, name].concat();
        let arguments: smallvec::SmallVec<[_; 3]> =
            operands.iter().copied().zip([value, Shape::UINT, Shape::UINT]).collect();
        self.call(node, &name, result.signed(sign), &arguments, context);
    }
}
