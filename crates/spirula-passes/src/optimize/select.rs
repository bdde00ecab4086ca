//! If-conversion: an `if` whose arms only compute a few cheap values becomes straight code and selections.

use spirula_grammar::{Code as C, GlslStd450 as Std, SelectionControl, StorageClass, Version};
use spirula_ir::{Exit, Local, Op, Operand, Type, When};

use super::editor::Editor;
use super::facts::Sharing;
use super::memory::{are_in_range, sharing};
use crate::rewrite::Operands;

/// The most instructions in both arms together, and the most where the source asks for flattening.
const MAX_HOISTED: usize = 10;
const MAX_FLATTENED: usize = 64;
/// The `If`, the `Else` and two yields.
const FRAME: usize = 4;

pub(super) fn run(editor: &mut Editor<'_>) {
    if !editor.has(|op| op == Op::Result) {
        return;
    }
    let (order, mut starts, mut position) = (editor.take_order(), Vec::new(), 0);
    while let Some(&local) = order.get(position) {
        match editor.body[local].op {
            Op::If | Op::Switch | Op::Loop => starts.push(editor.body.order.len()),
            Op::End => {
                let (start, results) = (starts.pop().unwrap_or_default(), editor.receivers(&order, position));
                if is_convertible(editor, start, results) {
                    convert(editor, start, results);
                    position += 1 + results.len();
                    continue;
                }
            }
            _ => {}
        }
        editor.keep(local);
        position += 1;
    }
}

fn is_convertible(editor: &Editor<'_>, start: usize, results: &[Local]) -> bool {
    let (body, code) = (&editor.body, &editor.body.order[start..]);
    let (Op::If, &[_, Operand::Literal(control)]) = (body[code[0]].op, body.operands(code[0])) else { return false };
    let limit = if SelectionControl(control).contains(SelectionControl::Flatten) { MAX_FLATTENED } else { MAX_HOISTED };
    let is_selectable = |&result: &Local| {
        let ty = body[result].ty;
        (editor.is_scalar(ty) || editor.lanes(ty) > 1) && editor.facts.is_computable(editor, ty)
    };
    let is_flat = |arm: &[Local]| {
        arm.split_last().is_some_and(|(&last, rest)| {
            body[last].op == Op::Exit(Exit::Yield, When::Always) && rest.iter().all(|&it| is_harmless(editor, it))
        })
    };
    !SelectionControl(control).contains(SelectionControl::DontFlatten)
        && code.len() <= limit + FRAME
        && !results.is_empty()
        && results.iter().all(is_selectable)
        && code[1..].split(|&local| body[local].op == Op::Else).all(is_flat)
}

/// Whether it is cheap, and safe to run on any operands. A division, a dynamic index and a conversion to an integer
/// are not safe.
fn is_harmless(editor: &Editor<'_>, local: Local) -> bool {
    match editor.body[local].op {
        Op::Core(C::Load) => {
            let pointer = editor.body.operands(local)[0];
            // No descriptor has to be bound for these, and their chains are in range.
            let class = editor.storage_class(editor.type_of(pointer));
            matches!(class, Some(StorageClass::Input | StorageClass::PushConstant))
                && sharing(editor, local) == Some(Sharing::ReadOnly)
                && pointer.local().is_none_or(|chain| is_in_range(editor, chain))
        }
        Op::Core(C::AccessChain | C::InBoundsAccessChain) => is_in_range(editor, local),
        Op::Core(C::UDiv | C::SDiv | C::UMod | C::SRem | C::SMod) => {
            let divisor = editor.body.operands(local)[1];
            editor
                .splat_bits(divisor)
                .is_some_and(|bits| bits != 0 && bits != editor.value_mask(editor.type_of(divisor)))
        }
        Op::Core(code) => {
            [
                C::VectorShuffle..=C::CopyObject,
                C::ConvertSToF..=C::FConvert,
                C::Bitcast..=C::FMul,
                C::FDiv..=C::FDiv,
                C::VectorTimesScalar..=C::VectorTimesScalar,
                C::Dot..=C::Dot,
                C::Any..=C::Not,
            ]
            .iter()
            .any(|range| range.contains(&code))
                && editor.facts.is_computable(editor, editor.body[local].ty)
        }
        Op::Std(op) => (Std::Round..=Std::Fract).contains(&op.get()) || (Std::FMin..=Std::SMax).contains(&op.get()),
        _ => false,
    }
}

/// Whether a chain leads from a global that needs no descriptor, by constant indices, to a part that is there.
fn is_in_range(editor: &Editor<'_>, chain: Local) -> bool {
    let [base @ Operand::Global(global), ref indices @ ..] = *editor.body.operands(chain) else { return false };
    matches!(editor.global_class(global), StorageClass::Input | StorageClass::PushConstant)
        && are_in_range(editor, base, indices)
}

fn convert(editor: &mut Editor<'_>, start: usize, results: &[Local]) {
    let code = editor.body.order.split_off(start);
    let condition = editor.body.operands(code[0])[0];
    let mut yields = Vec::with_capacity(2);
    for &local in &code[1..] {
        match editor.body[local].op {
            Op::Exit(..) => yields.push(local),
            Op::Else => {}
            _ => editor.keep(local),
        }
    }
    for (index, &result) in results.iter().enumerate() {
        let [on_true, on_false] = [yields[0], yields[1]].map(|exit| editor.body.operands(exit)[index]);
        let lanes = editor.lanes(editor.body[result].ty);
        // Before 1.4, a vector is selected lane by lane.
        let condition = if lanes > 1 && editor.version < Version::new(1, 4) {
            let ty = editor.vector_type(Type::BOOL, lanes);
            editor.emit(code[0], C::CompositeConstruct, ty, &Operands::from_elem(condition, lanes as usize))
        } else {
            condition
        };
        editor.body.replace(result, C::Select, &[condition, on_true, on_false]);
        editor.keep(result);
    }
    editor.changed = true;
}
