//! Splits a gather with an offset for each texel into four. Direct3D's own takes another corner for each offset.

use spirula_grammar::{Code, ImageOperands};
use spirula_ir::{Error, Local, Module, OpSet, Operand, View};

use crate::rewrite::{Action, Operands, rewrite_among};

/// The component in which a gather gives the texel at the offset itself.
const ORIGIN: u32 = 3;

/// Runs the pass.
pub fn split_gathers(module: &mut Module) -> Result<(), Error> {
    const OPS: OpSet = OpSet::codes(&[Code::ImageGather, Code::ImageDrefGather]);
    let has_offsets = |view: View<'_>, local: Local| {
        matches!(view.body[local].op.code(), Code::ImageGather | Code::ImageDrefGather)
            && matches!(view.body.operands(local), [_, _, _, Operand::Literal(mask), _] if *mask == ImageOperands::ConstOffsets.0)
    };
    rewrite_among(module, &OPS, has_offsets, |rw, local| {
        let (inst, operands, mut texels) = (rw.body[local], rw.operands(local), Operands::new());
        for index in 0..4 {
            let offset = [Operand::Literal(ImageOperands::Offset.0), rw.extract(operands[4], index)];
            let gathered = rw.emit(inst.op, inst.ty, &[&operands[..3], &offset].concat());
            texels.push(rw.extract(gathered, ORIGIN));
        }
        Ok(Action::Alias(rw.emit(Code::CompositeConstruct, inst.ty, &texels)))
    })
}
