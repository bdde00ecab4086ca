//! Drops what an older version lacks and the meaning does not depend on.

use spirula_grammar::{Class, Code, Decoration, ImageOperands, OperandKind, StorageClass, Version};

use super::for_each_body;
use crate::{Body, Decorations, Error, Local, Module, Op, Operand, View};

pub(super) fn drop_newer(module: &mut Module, version: Version) -> Result<(), Error> {
    if version < Version::new(1, 1) {
        module.preamble.retain(|it| it.0 != Code::ModuleProcessed);
    }
    let before_1_4 = version < Version::new(1, 4);
    for global in module.globals.keys() {
        if before_1_4 && module.global_class(global) == StorageClass::Private {
            module.globals[global].decorations = without_promises(module, module.globals[global].decorations);
        }
    }
    for_each_body(module, |module, body| {
        for position in 0..body.order.len() {
            let local = body.order[position];
            match body[local].op {
                Op::Loop => loop_control(body, local, version),
                op if op.entry().and_then(|it| it.class()) == Some(Class::Image) => {
                    image_operands(module, body, local, version);
                }
                _ => {}
            }
            if before_1_4 && body[local].op != Op::Param {
                body.notes_mut(local).decorations = without_promises(module, body.notes(local).decorations);
            }
        }
        Ok(())
    })
}

/// SPIR-V 1.4 lets a module promise that a private variable is never written, or that a value is uniform in a scope.
fn without_promises(module: &mut Module, decorations: Decorations) -> Decorations {
    let promises = [Decoration::NonWritable, Decoration::UniformId];
    if !promises.iter().any(|&promise| module.has_decoration(decorations, promise)) {
        return decorations;
    }
    let kept: Vec<_> =
        module.decorations(decorations).iter().copied().filter(|it| !promises.contains(&it.kind)).collect();
    module.add_decorations(&kept)
}

fn loop_control(body: &mut Body, local: Local, version: Version) {
    let Some((&Operand::Literal(mask @ 1..), mut rest)) = body.operands(local).split_first() else { return };
    let (mut kept, mut operands) = (0, vec![Operand::Literal(0)]);
    for hint in OperandKind::LoopControl.parts(mask).flatten() {
        let Some((parameters, after)) = rest.split_at_checked(hint.operands().len()) else { return };
        if hint.availability().min_version.is_none_or(|first| first <= version) {
            kept |= hint.value();
            operands.extend(parameters);
        }
        rest = after;
    }
    operands[0] = Operand::Literal(kept);
    operands.extend(rest);
    body.set_operands(local, &operands);
}

fn image_operands(module: &Module, body: &mut Body, local: Local, version: Version) {
    let mut dropped = if version < Version::new(1, 6) { ImageOperands::Nontemporal } else { ImageOperands::None };
    let image = body.operands(local).first().and_then(|&it| module.as_image(View { module, body }.type_of(it)));
    // With neither operand, the image's own type says how a texel is extended.
    match image.and_then(|image| module.sign(image.texel)).filter(|_| version < Version::new(1, 4)) {
        Some(true) => dropped = dropped | ImageOperands::SignExtend,
        Some(false) => dropped = dropped | ImageOperands::ZeroExtend,
        None => {}
    }
    if let Some(Operand::Literal(mask)) = body.operands_mut(local).iter_mut().find(|it| it.literal().is_some()) {
        *mask &= !dropped.0;
    }
}
