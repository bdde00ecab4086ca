//! The instructions of `main`. Operands count back from the number of the next value.

use super::metadata::PRECISE_KIND;
use super::stream::{Stream, signed};
use super::{Meta, Numbers, alignment};
use crate::code::{Code, Id, Op, Space};

const FUNCTION_BLOCK: u32 = 12;
const ATTACHMENTS_BLOCK: u32 = 16;

const BLOCK_COUNT: u32 = 1;
const BINARY: u32 = 2;
const CAST: u32 = 3;
const RETURN: u32 = 10;
const BRANCH: u32 = 11;
const ATTACHMENT: u32 = 11;
const SWITCH: u32 = 12;
const PHI: u32 = 16;
const ALLOCATE: u32 = 19;
const LOAD: u32 = 20;
const EXTRACT: u32 = 26;
const COMPARE: u32 = 28;
const SELECT: u32 = 29;
const CALL: u32 = 34;
const ATOMIC: u32 = 38;
const ELEMENT: u32 = 43;
const STORE: u32 = 44;
const COMPARE_EXCHANGE: u32 = 46;

const FAST: u32 = 31;
const CALL_HAS_TYPE: u32 = 1 << 15;
const ALLOCATION_HAS_TYPE: u32 = 1 << 6;
const SEQUENTIALLY_CONSISTENT: u32 = 6;
const ALL_THREADS: u32 = 1;

pub(super) fn write(stream: &mut Stream<'_>, code: &Code, numbers: &Numbers, precise: Meta) {
    stream.block(FUNCTION_BLOCK, |stream| {
        stream.record(BLOCK_COUNT, &[numbers.blocks]);
        let (mut callees, mut precise_calls) = (numbers.callees.iter(), Vec::new());
        for (&id, position) in code.order.iter().filter(|&&id| code.node(id).op != Op::Label).zip(0..) {
            if let Op::Call(..) = code.node(id).op
                && let Some(&callee) = callees.next()
            {
                call(stream, code, numbers, id, callee);
                precise_calls.extend(code.node(id).is_precise.then_some(position));
            } else {
                instruction(stream, code, numbers, id);
            }
        }
        if !precise_calls.is_empty() {
            stream.block(ATTACHMENTS_BLOCK, |stream| {
                precise_calls.iter().for_each(|&call| stream.record(ATTACHMENT, &[call, PRECISE_KIND, precise.0 - 1]));
            });
        }
    });
}

fn call(stream: &mut Stream<'_>, code: &Code, numbers: &Numbers, id: Id, callee: u32) {
    let (here, arguments) = (numbers.of(id), code.operands(id));
    stream.open(CALL, 4 + arguments.len());
    let head = [0, CALL_HAS_TYPE, numbers.declarations[callee as usize].ty.0, here - (numbers.main + 1 + callee)];
    head.into_iter().for_each(|it| stream.operand(it));
    arguments.iter().for_each(|&it| stream.operand(here - numbers.of(it)));
}

fn instruction(stream: &mut Stream<'_>, code: &Code, numbers: &Numbers, id: Id) {
    let (node, operands, here) = (code.node(id), code.operands(id), numbers.of(id));
    let absolute = |index: usize| numbers.of(operands[index]);
    let (value, type_of) = (|index| here - absolute(index), |index: usize| code.node(operands[index]).ty);
    let order = SEQUENTIALLY_CONSISTENT;
    match node.op {
        Op::Binary(op) if node.ty.is_float() && !node.is_precise => {
            stream.record(BINARY, &[value(0), value(1), op as u32, FAST]);
        }
        Op::Binary(op) => stream.record(BINARY, &[value(0), value(1), op as u32]),
        // It is never marked as fast, so that a test for NaN stays one.
        Op::Compare(predicate) => stream.record(COMPARE, &[value(0), value(1), predicate.0.into()]),
        Op::Cast(cast) => stream.record(CAST, &[value(0), node.ty.0, cast as u32]),
        Op::Select => stream.record(SELECT, &[value(1), value(2), value(0)]),
        Op::Extract(index) => stream.record(EXTRACT, &[value(0), index.into()]),
        Op::Phi => {
            stream.open(PHI, 1 + operands.len());
            stream.operand(node.ty.0);
            for index in (0..operands.len()).step_by(2) {
                stream.operand(signed(i64::from(here) - i64::from(absolute(index))));
                stream.operand(absolute(index + 1));
            }
        }
        Op::Allocate => {
            let array = code.types.part(node.ty, 0);
            let flags = alignment(code.types.part(array, 0)) | ALLOCATION_HAS_TYPE;
            stream.record(ALLOCATE, &[array.0, type_of(0).0, absolute(0), flags]);
        }
        Op::Element => {
            let (is_in_bounds, array) = (code.types.space(node.ty) == Space::Thread, code.types.part(type_of(0), 0));
            stream.record(ELEMENT, &[is_in_bounds.into(), array.0, value(0), value(1), value(2)]);
        }
        Op::Load => stream.record(LOAD, &[value(0), node.ty.0, alignment(node.ty), 0]),
        Op::Store => stream.record(STORE, &[value(0), value(1), alignment(type_of(1)), 0]),
        Op::Atomic(op) => stream.record(ATOMIC, &[value(0), value(1), op.into(), 0, order, ALL_THREADS]),
        Op::CompareExchange => {
            stream.record(COMPARE_EXCHANGE, &[value(0), value(1), value(2), 0, order, ALL_THREADS, order, 0]);
        }
        Op::Jump => stream.record(BRANCH, &[absolute(0)]),
        Op::Branch => stream.record(BRANCH, &[absolute(1), absolute(2), value(0)]),
        Op::Switch => {
            stream.open(SWITCH, 1 + operands.len());
            [type_of(0).0, value(0)]
                .into_iter()
                .chain((1..operands.len()).map(absolute))
                .for_each(|it| stream.operand(it));
        }
        Op::Return => stream.record(RETURN, &[]),
        op => unreachable!("{op:?} is written elsewhere"),
    }
}
