//! The values that a run gives to specialization constants.

use std::collections::BTreeMap;

use spirula::binary::Section;
use spirula::grammar::{BuiltIn, Code, Decoration, ExecutionMode};

use super::data::Number;
use super::interface::Interface;

/// For a workgroup whose width is left to specialization. Its default of 1 is a placeholder, with which kernels divide
/// their work into steps of zero.
const WORKGROUP_WIDTH: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Constants {
    /// Only a placeholder for the workgroup's width is set, so a translation must keep the other defaults.
    Default,
    /// Each Boolean is negated too, and each other 32-bit number is one more.
    Changed,
}

impl Constants {
    /// Each `SpecId` to set, with its bits.
    pub(super) fn values(self, interface: &Interface<'_>) -> Vec<(u32, u32)> {
        let width = placeholder_width(interface);
        let mut values = BTreeMap::new();
        for constant in interface.module.section(Section::Globals) {
            let spec_id = constant.result_id().and_then(|id| interface.decoration(id, Decoration::SpecId));
            let (Some(spec_id), Some(ty)) = (spec_id, constant.result_type()) else { continue };
            let default = constant.words().get(3).copied().unwrap_or(0);
            let bits = match (constant.code(), interface.number(ty)) {
                // Another constant with the same id often has the width that the kernel was written for.
                _ if width == Some(spec_id) && default > 1 => default,
                _ if width == Some(spec_id) => values.get(&spec_id).copied().unwrap_or(WORKGROUP_WIDTH),
                _ if self == Self::Default => continue,
                (Code::SpecConstantTrue, _) => 0,
                (Code::SpecConstantFalse, _) => 1,
                (_, Some(Number::Float(4))) => (f32::from_bits(default) + 1.0).to_bits(),
                (_, Some(Number::Signed(4) | Number::Unsigned(4))) => default.wrapping_add(1),
                _ => continue,
            };
            values.insert(spec_id, bits);
        }
        values.into_iter().collect()
    }
}

/// The `SpecId` of the workgroup's width, if its default is 1.
fn placeholder_width(interface: &Interface<'_>) -> Option<u32> {
    let width = interface.module.binary().instructions().find_map(|it| match (it.code(), it.operand_words()) {
        (Code::ExecutionModeId, &[_, mode, x, ..]) if mode == ExecutionMode::LocalSizeId.0 => Some(x),
        (Code::SpecConstantComposite, &[_, id, x, ..]) => {
            (interface.decoration(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize.0)).then_some(x)
        }
        _ => None,
    })?;
    interface.decoration(width, Decoration::SpecId).filter(|_| interface.integer(width) == Some(1))
}
