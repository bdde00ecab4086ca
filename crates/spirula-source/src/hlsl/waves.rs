//! Subgroup operations.

use spirula_grammar::{Code as C, GroupOperation, Scope};
use spirula_ir::Operand;

use super::{Printer, helpers as h};
use crate::print::prelude::*;
use crate::print::{BOOL, Node, Precedence, Shape, UINT, required_sign};

const BALLOT: Shape = UINT.times(4);

impl Printer<'_> {
    pub(super) fn wave_operation(&mut self, node: Node<'_>, context: Precedence) {
        self.require(60, "wave operations");
        let (code, result) = (node.op.code(), self.shape(node.ty));
        if self.module.number(node.operands[0]) != Some(Scope::Subgroup.0) {
            return self.refuse(format_args!("{code} on more than a subgroup"));
        }
        match (code, &node.operands[1..]) {
            (C::GroupNonUniformElect, _) => self.put("WaveIsFirstLane()"),
            (C::GroupNonUniformAll, &[x]) => self.call(node, "WaveActiveAllTrue", BOOL, &[(x, BOOL)], context),
            (C::GroupNonUniformAny, &[x]) => self.call(node, "WaveActiveAnyTrue", BOOL, &[(x, BOOL)], context),
            (C::GroupNonUniformAllEqual, &[x]) => {
                self.put("all");
                self.group(true, |this| this.call(node, "WaveActiveAllEqual", BOOL, &[(x, this.shape_of(x))], context));
            }
            (C::GroupNonUniformBallot, &[x]) => self.call(node, "WaveActiveBallot", BALLOT, &[(x, BOOL)], context),
            (C::GroupNonUniformBroadcastFirst, &[x]) => {
                self.call(node, "WaveReadLaneFirst", result, &[(x, result)], context)
            }
            (C::GroupNonUniformBroadcast | C::GroupNonUniformShuffle, &[x, lane]) => {
                self.read_lane("WaveReadLaneAt(", x, "", lane)
            }
            (C::GroupNonUniformShuffleXor, &[x, lane]) => {
                self.read_lane("WaveReadLaneAt(", x, "WaveGetLaneIndex() ^ ", lane)
            }
            (C::GroupNonUniformShuffleUp, &[x, lane]) => {
                self.read_lane("WaveReadLaneAt(", x, "WaveGetLaneIndex() - ", lane)
            }
            (C::GroupNonUniformShuffleDown, &[x, lane]) => {
                self.read_lane("WaveReadLaneAt(", x, "WaveGetLaneIndex() + ", lane)
            }
            (C::GroupNonUniformQuadBroadcast, &[x, lane]) => self.read_lane("QuadReadLaneAt(", x, "", lane),
            (C::GroupNonUniformQuadSwap, &[x, direction])
                if let Some(direction @ ..3) = self.module.number(direction) =>
            {
                let name = ["QuadReadAcrossX", "QuadReadAcrossY", "QuadReadAcrossDiagonal"][direction as usize];
                self.call(node, name, result, &[(x, result)], context);
            }
            (C::GroupNonUniformInverseBallot | C::GroupNonUniformBallotBitExtract, &[bits, ref lane @ ..]) => {
                self.helper(h::BALLOT_BIT, BALLOT);
                match *lane {
                    [lane] => self.arguments([(bits, BALLOT), (lane, UINT)]),
                    _ => self.group(true, |this| {
                        this.value_as(bits, BALLOT, Precedence::Lowest);
                        this.put(", WaveGetLaneIndex()");
                    }),
                }
            }
            (C::GroupNonUniformBallotBitCount, &[Operand::Literal(scan @ ..3), bits]) => {
                let limit = ["WaveGetLaneCount()", "WaveGetLaneIndex() + 1u", "WaveGetLaneIndex()"][scan as usize];
                self.on_ballot(h::BALLOT_COUNT, bits, limit, result, context);
            }
            (C::GroupNonUniformBallotFindLSB, &[bits]) => {
                self.on_ballot(h::BALLOT_LOWEST, bits, "WaveGetLaneCount()", result, context)
            }
            (C::GroupNonUniformBallotFindMSB, &[bits]) => {
                self.on_ballot(h::BALLOT_HIGHEST, bits, "WaveGetLaneCount()", result, context)
            }
            (_, &[Operand::Literal(scan), x, ..]) => self.reduce(node, GroupOperation(scan), x, context),
            _ => self.refuse(code),
        }
    }

    fn read_lane(&mut self, start: &str, value: Operand, relative: &str, lane: Operand) {
        self.put(start);
        self.typed_value(value, self.shape_of(value));
        self.put(", ");
        self.put(relative);
        self.value_as(lane, UINT, Precedence::Unary);
        self.put(")");
    }

    /// Calls a helper with a ballot, and the mask of the lanes below `limit`.
    fn on_ballot(&mut self, helper: h::Helper, bits: Operand, limit: &str, result: Shape, context: Precedence) {
        self.convert(UINT, result, context, |this, _| {
            this.helper(helper, BALLOT);
            this.group(true, |this| {
                this.value_as(bits, BALLOT, Precedence::Lowest);
                this.put(", ");
                this.helper(h::LANES_BELOW, BALLOT);
                this.group(true, |this| this.put(limit));
            });
        });
    }

    fn reduce(&mut self, node: Node<'_>, scan: GroupOperation, value: Operand, context: Precedence) {
        let (code, own) = (node.op.code(), self.shape(node.ty));
        // Only extremes need a sign, and the bitwise functions take neither that nor Booleans.
        let shape = if own.times(1) == BOOL {
            UINT.times(own.lanes)
        } else {
            own.signed(required_sign(node.op).or(Some(false)))
        };
        let name = match code {
            C::GroupNonUniformIAdd | C::GroupNonUniformFAdd => "Sum",
            C::GroupNonUniformIMul | C::GroupNonUniformFMul => "Product",
            C::GroupNonUniformSMin | C::GroupNonUniformUMin | C::GroupNonUniformFMin => "Min",
            C::GroupNonUniformSMax | C::GroupNonUniformUMax | C::GroupNonUniformFMax => "Max",
            C::GroupNonUniformBitwiseAnd | C::GroupNonUniformLogicalAnd => "BitAnd",
            C::GroupNonUniformBitwiseOr | C::GroupNonUniformLogicalOr => "BitOr",
            C::GroupNonUniformBitwiseXor | C::GroupNonUniformLogicalXor => "BitXor",
            _ => return self.refuse(code),
        };
        self.convert(shape.held(), own, context, |this, _| {
            match (scan, name) {
                (GroupOperation::Reduce, _) => ["WaveActive", name].into_iter().for_each(|part| this.put(part)),
                (GroupOperation::ExclusiveScan, "Sum" | "Product") => {
                    ["WavePrefix", name].into_iter().for_each(|part| this.put(part))
                }
                (GroupOperation::InclusiveScan, "Sum") => this.helper(h::INCLUSIVE_SUM, shape.held()),
                (GroupOperation::InclusiveScan, "Product") => this.helper(h::INCLUSIVE_PRODUCT, shape.held()),
                _ => this.refuse(format_args!("{code} with {scan}")),
            }
            this.arguments([(value, shape)]);
        });
    }
}
