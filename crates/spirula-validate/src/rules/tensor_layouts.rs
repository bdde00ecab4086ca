//! The tensor layouts and views that address a cooperative matrix's memory.

use spirula_grammar::{Code, TensorClampMode};

use super::InstRule;
use super::operands::{BOOL, INT32};
use crate::fault::Check;
use crate::module::Inst;

const LAYOUT: Code = Code::TypeTensorLayoutNV;
const VIEW: Code = Code::TypeTensorViewNV;
const OPERAND: &str = "tensor-layout.operand-type";
const MOST_DIMENSIONS: u64 = 5;

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        LAYOUT => layout_type,
        VIEW => view_type,
        Code::CreateTensorLayoutNV => |inst| result(inst, LAYOUT),
        Code::CreateTensorViewNV => |inst| result(inst, VIEW),
        Code::TensorLayoutSetBlockSizeNV | Code::TensorLayoutSetDimensionNV | Code::TensorLayoutSetStrideNV => {
            |inst| change(inst, LAYOUT, Some(1))
        }
        Code::TensorLayoutSliceNV => |inst| change(inst, LAYOUT, Some(2)),
        Code::TensorLayoutSetClampValueNV => |inst| change(inst, LAYOUT, None),
        Code::TensorViewSetDimensionNV | Code::TensorViewSetStrideNV => |inst| change(inst, VIEW, Some(1)),
        Code::TensorViewSetClipNV => |inst| change(inst, VIEW, None),
        _ => return None,
    })
}

fn word(inst: Inst<'_>, index: usize) -> Check<Option<u64>> {
    inst.operand_is(index, INT32, OPERAND)?;
    Ok(inst.operand(index).int_value())
}

fn dimensions(inst: Inst<'_>) -> Check<Option<u64>> {
    let count = word(inst, 0)?;
    let is_in_range = count.is_none_or(|count| (1..=MOST_DIMENSIONS).contains(&count));
    ensure!(is_in_range, inst, "tensor-layout.dimensions", "{inst} must have 1 to {MOST_DIMENSIONS} dimensions");
    Ok(count)
}

fn layout_type(inst: Inst<'_>) -> Check {
    dimensions(inst)?;
    let is_known = word(inst, 1)?.is_none_or(|mode| TensorClampMode(mode as u32).entry().is_some());
    ensure!(is_known, inst, "tensor-layout.clamp-mode", "{} is not a clamp mode", inst.operand(1));
    Ok(())
}

fn view_type(inst: Inst<'_>) -> Check {
    const RULE: &str = "tensor-layout.permutation";
    let (dimensions, count) = (dimensions(inst)?, inst.args_from(2).len() as u64);
    inst.operand_is(1, BOOL, OPERAND)?;
    ensure!(
        dimensions.is_none_or(|it| it == count),
        inst,
        RULE,
        "the permutation must have a place for each dimension"
    );
    let mut seen = 0u64;
    for index in 2..inst.args().len() {
        let Some(place) = word(inst, index)? else { continue };
        let is_new = place < count.min(u64::BITS.into()) && seen >> place & 1 == 0;
        ensure!(is_new, inst, RULE, "the permutation must hold each number below {count} once, but holds {place}");
        seen |= 1 << place;
    }
    Ok(())
}

fn result(inst: Inst<'_>, sort: Code) -> Check {
    let ty = inst.ty();
    ensure!(ty.code() == sort, inst, "tensor-layout.result-type", "the result type must be an {sort}, but is {ty}");
    Ok(())
}

/// The grammar fixes the number of values, unless there are some for each dimension.
fn change(inst: Inst<'_>, sort: Code, per_dimension: Option<u64>) -> Check {
    result(inst, sort)?;
    inst.operand_has(0, inst.ty(), OPERAND)?;
    if let Some((dimensions, each)) = inst.ty().inst().operand(0).int_value().zip(per_dimension) {
        let (count, wanted) = (inst.args_from(1).len() as u64, dimensions.saturating_mul(each));
        ensure!(
            count == wanted,
            inst,
            "tensor-layout.dimensions",
            "{} needs {wanted} values, not {count}",
            inst.name()
        );
    }
    (1..inst.args().len()).try_for_each(|index| word(inst, index).map(drop))
}
