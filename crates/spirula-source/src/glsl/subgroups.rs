//! Subgroup operations.

use spirula_grammar::{Code as C, GroupOperation, Scope};
use spirula_ir::Operand;

use super::Printer;
use super::extensions::Feature;
use super::features as f;
use crate::print::prelude::*;
use crate::print::{BOOL, Base, Node, Precedence, UINT, required_sign};

/// The last part of the function's name, and its extension.
#[rustfmt::skip]
fn function(code: C) -> Option<(&'static str, &'static Feature)> {
    Some(match code {
        C::GroupNonUniformElect => ("Elect", f::SUBGROUP_BASIC),
        C::GroupNonUniformAll => ("All", f::SUBGROUP_VOTE),
        C::GroupNonUniformAny => ("Any", f::SUBGROUP_VOTE),
        C::GroupNonUniformAllEqual => ("AllEqual", f::SUBGROUP_VOTE),
        C::GroupNonUniformBroadcast => ("Broadcast", f::SUBGROUP_BALLOT),
        C::GroupNonUniformBroadcastFirst => ("BroadcastFirst", f::SUBGROUP_BALLOT),
        C::GroupNonUniformBallot => ("Ballot", f::SUBGROUP_BALLOT),
        C::GroupNonUniformInverseBallot => ("InverseBallot", f::SUBGROUP_BALLOT),
        C::GroupNonUniformBallotBitExtract => ("BallotBitExtract", f::SUBGROUP_BALLOT),
        C::GroupNonUniformBallotBitCount => ("BitCount", f::SUBGROUP_BALLOT),
        C::GroupNonUniformBallotFindLSB => ("BallotFindLSB", f::SUBGROUP_BALLOT),
        C::GroupNonUniformBallotFindMSB => ("BallotFindMSB", f::SUBGROUP_BALLOT),
        C::GroupNonUniformShuffle => ("Shuffle", f::SUBGROUP_SHUFFLE),
        C::GroupNonUniformShuffleXor => ("ShuffleXor", f::SUBGROUP_SHUFFLE),
        C::GroupNonUniformShuffleUp => ("ShuffleUp", f::SUBGROUP_RELATIVE),
        C::GroupNonUniformShuffleDown => ("ShuffleDown", f::SUBGROUP_RELATIVE),
        C::GroupNonUniformIAdd | C::GroupNonUniformFAdd => ("Add", f::SUBGROUP_ARITHMETIC),
        C::GroupNonUniformIMul | C::GroupNonUniformFMul => ("Mul", f::SUBGROUP_ARITHMETIC),
        C::GroupNonUniformSMin | C::GroupNonUniformUMin | C::GroupNonUniformFMin => ("Min", f::SUBGROUP_ARITHMETIC),
        C::GroupNonUniformSMax | C::GroupNonUniformUMax | C::GroupNonUniformFMax => ("Max", f::SUBGROUP_ARITHMETIC),
        C::GroupNonUniformBitwiseAnd | C::GroupNonUniformLogicalAnd => ("And", f::SUBGROUP_ARITHMETIC),
        C::GroupNonUniformBitwiseOr | C::GroupNonUniformLogicalOr => ("Or", f::SUBGROUP_ARITHMETIC),
        C::GroupNonUniformBitwiseXor | C::GroupNonUniformLogicalXor => ("Xor", f::SUBGROUP_ARITHMETIC),
        C::GroupNonUniformQuadBroadcast => ("QuadBroadcast", f::SUBGROUP_QUAD),
        C::GroupNonUniformQuadSwap => ("", f::SUBGROUP_QUAD),
        C::GroupNonUniformRotateKHR => ("Rotate", f::SUBGROUP_ROTATE),
        _ => return None,
    })
}

impl Printer<'_> {
    pub(super) fn subgroup_operation(&mut self, node: Node<'_>, context: Precedence) {
        let code = node.op.code();
        let Some((mut name, mut extension)) = function(code) else { return self.intrinsic(node) };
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
                extension = if variant == "Clustered" { f::SUBGROUP_CLUSTERED } else { extension };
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
        let value = operands.first().map_or(BOOL, |&value| self.shape_of(value).signed(sign));
        self.require(extension);
        self.require(match (value.base, value.bits) {
            (Base::Float, 16) => f::SUBGROUP_FLOAT16,
            (Base::Float, _) | (_, 32) => f::ALWAYS,
            (_, 8) => f::SUBGROUP_INT8,
            (_, 16) => f::SUBGROUP_INT16,
            _ => f::SUBGROUP_INT64,
        });
        let name = ["subgroup", if name == "BitCount" { "Ballot" } else { "" }, variant, name].concat();
        let arguments: smallvec::SmallVec<[_; 3]> = operands.iter().copied().zip([value, UINT, UINT]).collect();
        self.call(node, &name, result.signed(sign), &arguments, context);
    }
}
