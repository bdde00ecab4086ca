//! Subgroup operations. A SIMD-group has at most 64 threads, so a ballot is worked on as one `ulong`.

use spirula_grammar::{Code as C, ExecutionModel as Stage, GroupOperation, Scope};
use spirula_ir::Operand;

use super::needs::{Extra, Need};
use super::{Printer, helpers as h};
use crate::print::prelude::*;
use crate::print::{BOOL, Base, Node, Precedence, Shape, UINT, required_sign};

const BALLOT: Shape = UINT.times(4);
const MASK: Shape = Shape { bits: 64, ..UINT };

impl Printer<'_> {
    pub(super) fn simd_operation(&mut self, node: Node<'_>, context: Precedence) {
        let (code, result) = (node.op.code(), self.shape(node.ty));
        if self.module.number(node.operands[0]) != Some(Scope::Subgroup.0) || self.entry.stage == Stage::Vertex {
            return self.refuse(format_args!("{code} in a vertex shader, or on more than a subgroup"));
        }
        match (code, &node.operands[1..]) {
            (C::GroupNonUniformElect, _) => self.put("simd_is_first()"),
            (C::GroupNonUniformAll, &[x]) => self.call(node, "simd_all", BOOL, &[(x, BOOL)], context),
            (C::GroupNonUniformAny, &[x]) => self.call(node, "simd_any", BOOL, &[(x, BOOL)], context),
            (C::GroupNonUniformAllEqual, &[x]) => {
                self.helper(h::ALL_EQUAL);
                self.group(true, |this| this.carried(x));
            }
            (C::GroupNonUniformBallot, &[x]) => {
                self.helper(h::BALLOT);
                self.plain_arguments(&[x]);
            }
            (C::GroupNonUniformBroadcastFirst, &[x]) => self.permute("simd_broadcast_first", x, |_| {}),
            (C::GroupNonUniformBroadcast, &[x, lane]) => self.read_lane("simd_broadcast", x, None, lane),
            (C::GroupNonUniformShuffle, &[x, lane]) => self.read_lane("simd_shuffle", x, None, lane),
            // Metal's own relative shuffles need the same distance in each thread.
            (C::GroupNonUniformShuffleXor, &[x, lane]) => self.read_lane("simd_shuffle", x, Some(" ^ "), lane),
            (C::GroupNonUniformShuffleUp, &[x, lane]) => self.read_lane("simd_shuffle", x, Some(" - "), lane),
            (C::GroupNonUniformShuffleDown, &[x, lane]) => self.read_lane("simd_shuffle", x, Some(" + "), lane),
            (C::GroupNonUniformRotateKHR, &[x, by]) => self.read_lane("simd_shuffle_rotate_down", x, None, by),
            (C::GroupNonUniformQuadBroadcast, &[x, lane]) => self.read_lane("quad_broadcast", x, None, lane),
            (C::GroupNonUniformQuadSwap, &[x, direction]) if let Some(way @ ..3) = self.module.number(direction) => {
                self.permute("quad_shuffle_xor", x, |this| this.put([", 1", ", 2", ", 3"][way as usize]))
            }
            (C::GroupNonUniformInverseBallot | C::GroupNonUniformBallotBitExtract, &[bits, ref lane @ ..]) => {
                self.put("bool(");
                self.mask(bits);
                self.put(" >> ");
                match *lane {
                    [lane] => self.value(lane, Precedence::Unary),
                    _ => self.need(Need::Extra(Extra::Lane)),
                }
                self.put(" & 1ul)");
            }
            (C::GroupNonUniformBallotBitCount, &[Operand::Literal(scan @ ..3), bits]) => {
                let (limit, more) = [(Extra::Width, ""), (Extra::Lane, " + 1u"), (Extra::Lane, "")][scan as usize];
                self.on_ballot("popcount(", bits, limit, more, result);
            }
            (C::GroupNonUniformBallotFindLSB, &[bits]) => self.on_ballot("ctz(", bits, Extra::Width, "", result),
            (C::GroupNonUniformBallotFindMSB, &[bits]) => self.on_ballot("63ul - clz(", bits, Extra::Width, "", result),
            (_, &[Operand::Literal(scan), x, ref cluster @ ..]) => self.reduce(
                node,
                GroupOperation(scan),
                x,
                cluster.first().and_then(|&it| self.module.number(it)),
                context,
            ),
            _ => self.refuse(code),
        }
    }

    /// SIMD-group functions take neither booleans nor 64 bits.
    fn carried(&mut self, value: Operand) {
        match self.shape_of(value) {
            own @ Shape { base: Base::Bool, .. } => self.value_as(value, UINT.times(own.lanes), Precedence::Lowest),
            Shape { bits: 64, lanes: lanes @ ..=2, .. } => {
                self.reinterpret(UINT.times(2 * lanes), |this| this.value(value, Precedence::Lowest))
            }
            Shape { bits: 64, .. } => self.refuse("a subgroup operation on more than two 64-bit numbers"),
            _ => self.value(value, Precedence::Lowest),
        }
    }

    fn permute(&mut self, name: &str, value: Operand, rest: impl FnOnce(&mut Self)) {
        let call = |this: &mut Self| {
            this.put_all([name, "("]);
            this.carried(value);
            rest(this);
            this.put(")");
        };
        match self.shape_of(value) {
            own @ Shape { base: Base::Bool, .. } => self.construct(own, call),
            own @ Shape { bits: 64, .. } => self.reinterpret(own, call),
            _ => call(self),
        }
    }

    fn read_lane(&mut self, name: &str, value: Operand, relative: Option<&str>, lane: Operand) {
        self.permute(name, value, |this| {
            this.put(", ushort(");
            if let Some(symbol) = relative {
                this.need(Need::Extra(Extra::Lane));
                this.put(symbol);
            }
            this.value_as(lane, UINT, Precedence::Unary);
            this.put(")");
        });
    }

    fn mask(&mut self, ballot: Operand) {
        self.reinterpret(MASK, |this| this.value_as(ballot, BALLOT.times(2), Precedence::Lowest));
    }

    /// Calls a function with the bits of a ballot that lie below a limit.
    fn on_ballot(&mut self, start: &str, ballot: Operand, limit: Extra, more: &str, result: Shape) {
        self.construct(result, |this| {
            this.put(start);
            this.mask(ballot);
            this.put(" & ");
            this.helper(h::LANES_BELOW);
            this.put("(");
            this.need(Need::Extra(limit));
            this.put_all([more, "))"]);
        });
    }

    fn reduce(&mut self, node: Node<'_>, scan: GroupOperation, x: Operand, cluster: Option<u32>, context: Precedence) {
        let (code, own) = (node.op.code(), self.shape(node.ty));
        let name = match code {
            C::GroupNonUniformIAdd | C::GroupNonUniformFAdd => "sum",
            C::GroupNonUniformIMul | C::GroupNonUniformFMul => "product",
            C::GroupNonUniformSMin | C::GroupNonUniformUMin | C::GroupNonUniformFMin => "min",
            C::GroupNonUniformSMax | C::GroupNonUniformUMax | C::GroupNonUniformFMax => "max",
            C::GroupNonUniformBitwiseAnd | C::GroupNonUniformLogicalAnd => "and",
            C::GroupNonUniformBitwiseOr | C::GroupNonUniformLogicalOr => "or",
            C::GroupNonUniformBitwiseXor | C::GroupNonUniformLogicalXor => "xor",
            _ => return self.refuse(code),
        };
        if own.bits == 64 {
            return self.refuse(format_args!("{code} on 64 bits"));
        }
        let prefix = match (scan, name, cluster) {
            (GroupOperation::Reduce, ..) => Some("simd_"),
            (GroupOperation::ClusteredReduce, _, Some(4)) => Some("quad_"),
            (GroupOperation::InclusiveScan, "sum" | "product", _) => Some("simd_prefix_inclusive_"),
            (GroupOperation::ExclusiveScan, "sum" | "product", _) => Some("simd_prefix_exclusive_"),
            (GroupOperation::ClusteredReduce, _, Some(..=64))
            | (GroupOperation::InclusiveScan | GroupOperation::ExclusiveScan, _, None) => None,
            _ => return self.refuse(format_args!("{code} with this {scan}")),
        };
        // Only extremes need a sign.
        let sign = required_sign(node.op).or(Some(false));
        let shape = if own.base == Base::Bool { UINT.times(own.lanes) } else { own.signed(sign) };
        self.convert(shape, own, context, |this, _| match prefix {
            Some(prefix) => {
                this.put_all([prefix, name]);
                this.arguments([(x, shape)]);
            }
            None => this.fold(name, (x, shape), scan, cluster),
        });
    }

    /// A reduction or scan that Metal has no function for.
    fn fold(&mut self, name: &str, (x, shape): (Operand, Shape), scan: GroupOperation, cluster: Option<u32>) {
        h::FOLDS.into_iter().filter(|it| it.0.strip_prefix("fold_") == Some(name)).for_each(|it| self.helper(it));
        self.put("(");
        self.value_as(x, shape, Precedence::Lowest);
        self.put(", ");
        self.splat(shape, identity(name, shape), Precedence::Lowest);
        self.put(", ");
        self.need(Need::Extra(Extra::Lane));
        self.put(", ");
        if let Some(size) = cluster {
            self.number(size);
            return self.put("u, 64u)");
        }
        self.need(Need::Extra(Extra::Width));
        self.put(", ");
        self.need(Need::Extra(Extra::Lane));
        self.put(if scan == GroupOperation::InclusiveScan { " + 1u)" } else { ")" });
    }
}

/// The bits of what changes nothing in a reduction.
fn identity(name: &str, shape: Shape) -> u64 {
    let (all, sign) = (u64::MAX >> (64 - shape.bits), 1 << (shape.bits - 1));
    let [one, infinity] = if shape.bits == 16 { [0x3C00, 0x7C00] } else { [0x3F80_0000, 0x7F80_0000] };
    match (name, shape.base) {
        ("product", Base::Float) => one,
        ("product", _) => 1,
        ("min", Base::Float) => infinity,
        ("max", Base::Float) => infinity | sign,
        ("min", Base::Int) => all ^ sign,
        ("max", Base::Int) => sign,
        ("min" | "and", _) => all,
        _ => 0,
    }
}
