//! Turns input attachments into textures, of which a fragment fetches the texel at its own position.

use rustc_hash::FxHashMap;
use spirula_grammar::{BuiltIn, Code, Dim, ExecutionModel, ImageOperands};
use spirula_ir::{ConstantKind, Error, ImageType, Module, OpSet, Operand, Type, TypeKind};

use super::interface::{built_in_input, retire};
use super::samplers::{Source, retyped};
use crate::rewrite::{Action, only, rewrite};

/// Runs the pass. The textures keep their `InputAttachmentIndex`. Functions must not be passed input attachments.
pub fn fetch_input_attachments(module: &mut Module) -> Result<(), Error> {
    let attachment = |module: &Module, ty| module.as_image(ty).filter(|image| image.dim == Dim::SubpassData);
    if !super::may_hold(module, &const { OpSet::codes(&[Code::ImageRead]) })
        || !module.all_types().any(|ty| attachment(module, ty).is_some())
    {
        return Ok(());
    }
    let (mut textures, mut position) = (FxHashMap::default(), None);
    let [vec4, vec2, ivec2] =
        [(Type::F32, 4), (Type::F32, 2), (Type::I32, 2)].map(|(ty, lanes)| module.vector_type(ty, lanes));
    rewrite(module, only([Code::ImageRead]), |rw, local| {
        let mut operands = rw.operands(local);
        let Some(image) = attachment(rw, rw.type_of(operands[0])) else { return Ok(Action::Keep) };
        if rw.lanes(rw.body[local].ty) != 4 {
            return Err(Error::invalid("wrong type: an input attachment gives four components"));
        }
        let source = Source::of(rw.view(), operands[0])?;
        let texture = *textures.entry(source.global).or_insert_with(|| {
            let ty = rw.intern_type(TypeKind::Image(ImageType { dim: Dim::Dim2D, storage: false, ..image }));
            let data = retyped(rw, source.global, ty);
            rw.add_global(data)
        });
        let position =
            *position.get_or_insert_with(|| built_in_input(rw, ExecutionModel::Fragment, BuiltIn::FragCoord, vec4));
        let (position, unused) = (rw.load(position.into()), rw.intern_constant(vec4, ConstantKind::Undefined).into());
        let pixel = rw.emit(Code::VectorShuffle, vec2, &[position, unused, Operand::Literal(0), Operand::Literal(1)]);
        (operands[0], operands[1]) = (source.load_from(rw, texture)?, rw.emit(Code::ConvertFToS, ivec2, &[pixel]));
        // Of the image operands only the sample matters, and it comes first.
        operands.truncate(if image.multisampled { 4 } else { 2 });
        operands.iter_mut().skip(2).take(1).for_each(|mask| *mask = Operand::Literal(ImageOperands::Sample.0));
        rw.body.replace(local, Code::ImageFetch, &operands);
        Ok(Action::Keep)
    })?;
    retire(module, |global| textures.contains_key(&global));
    Ok(())
}
