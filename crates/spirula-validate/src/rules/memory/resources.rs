//! What Vulkan, and the extensions for its tile memory, ask of the variables in each storage class.

use spirula_grammar::{Capability as C, Code, Decoration, Dim, StorageClass as S};

use super::contents::{Contents, without_array};
use crate::fault::Check;
use crate::module::{Holds, Inst, Type};

#[inline]
pub(super) fn check(inst: Inst<'_>, class: S, data: Type<'_>) -> Check {
    if class != S::UniformConstant && inst.code() == Code::UntypedVariableKHR {
        super::heaps::is_no_heap(inst)?;
    }
    if !data.exists() {
        return Ok(());
    }
    if data.holds(Holds::RUNTIME_ARRAY) {
        runtime_arrays(inst, class, data)?;
    }
    if class != S::Function {
        shape(inst, class, data)?;
    }

    if !matches!(class, S::Function | S::Private) {
        unusual_numbers(inst, class, data)?;
    }
    if !matches!(class, S::Input | S::Output) && inst.module.uses_decoration(Decoration::Invariant) {
        invariance(inst, class, data)?;
    }
    Ok(())
}

fn shape(inst: Inst<'_>, class: S, data: Type<'_>) -> Check {
    let element = without_array(data);
    let (holds, what, vuid) = match class {
        S::PushConstant => (data.is_struct(), "a struct", "StandaloneSpirv-PushConstant-06808"),
        S::Uniform | S::StorageBuffer => {
            (element.is_struct(), "a struct or an array of them", "StandaloneSpirv-Uniform-06807")
        }
        S::UniformConstant => (
            is_handle(element) || element.code() == Code::TypeTensorARM,
            "an image, sampler, acceleration structure or tensor, or an array of them",
            "StandaloneSpirv-UniformConstant-04655",
        ),
        _ => return Ok(()),
    };
    ensure!(holds, inst, ("variable.resource-type", vuid), "a variable in {class} must hold {what}, unlike {data}");
    Ok(())
}

/// Whether it stands for a descriptor that cannot be written.
pub(super) fn is_handle(ty: Type<'_>) -> bool {
    matches!(
        ty.code(),
        Code::TypeImage | Code::TypeSampler | Code::TypeSampledImage | Code::TypeAccelerationStructureKHR
    )
}

fn runtime_arrays(inst: Inst<'_>, class: S, data: Type<'_>) -> Check {
    const RULE: (&str, &str) = ("variable.runtime-array", "StandaloneSpirv-OpTypeRuntimeArray-04680");
    let module = inst.module;
    if data.code() == Code::TypeRuntimeArray {
        let has_capability = module.has(C::RuntimeDescriptorArray);
        ensure!(has_capability, inst, RULE, "a variable needs RuntimeDescriptorArray to hold the runtime array {data}");
        let is_resource = matches!(class, S::StorageBuffer | S::Uniform | S::UniformConstant);
        ensure!(is_resource, inst, RULE, "a variable in {class} cannot hold the runtime array {data}");
    } else if data.members().next_back().is_some_and(|last| last.code() == Code::TypeRuntimeArray) {
        let has = |decoration| module.is_decorated(data.id(), decoration);
        match class {
            S::StorageBuffer => {
                ensure!(has(Decoration::Block), inst, RULE, "{data} ends in a runtime array, so it must be a Block");
            }
            S::Uniform => ensure!(
                has(Decoration::BufferBlock) || has(Decoration::Block),
                inst,
                RULE,
                "{data} ends in a runtime array, so it must be a Block or a BufferBlock"
            ),
            _ => fail!(inst, RULE, "{data} ends in a runtime array, so it must be in a buffer, not in {class}"),
        }
    }
    Ok(())
}

/// These rules come from the extensions, so most hold in any environment.
pub(super) fn tile(inst: Inst<'_>, class: S, data: Type<'_>) -> Check {
    const RULE: &str = "variable.tile-image";
    let dim = |ty: Type<'_>| (ty.code() == Code::TypeImage).then(|| Dim(ty.inst().arg(1)));
    if class == S::TileAttachmentQCOM {
        let rule = ("variable.tile-attachment", "StandaloneSpirv-OpTypeImage-10693");
        ensure!(dim(data).is_none_or(|dim| dim == Dim(1)), inst, rule, "an image in {class} must be 2D, unlike {data}");
        let is_usable = dim(data).is_none() || matches!(data.inst().arg(5), 1 | 2);
        ensure!(
            is_usable,
            inst,
            (rule.0, "StandaloneSpirv-OpTypeImage-10694"),
            "an image in {class} must have a Sampled operand of 1 or 2, unlike {data}"
        );
        return tile_attachment(inst);
    }
    ensure!(
        dim(without_array(data)) == Some(Dim::TileImageDataEXT),
        inst,
        (RULE, "StandaloneSpirv-None-08724"),
        "a variable in {class} must hold a TileImageDataEXT image or an array of them, unlike {data}"
    );
    let has_location = inst.module.is_decorated(inst.id(), Decoration::Location);
    let rule = (RULE, "StandaloneSpirv-TileImageEXT-08723");
    ensure!(has_location || !inst.module.is_vulkan(), inst, rule, "the tile image {inst} needs a Location");
    Ok(())
}

fn tile_attachment(inst: Inst<'_>) -> Check {
    const RULE: &str = "variable.tile-attachment";
    for decoration in [Decoration::DescriptorSet, Decoration::Binding] {
        let rule = (RULE, "StandaloneSpirv-TileAttachmentQCOM-10695");
        ensure!(inst.module.is_decorated(inst.id(), decoration), inst, rule, "{inst} needs a {decoration} decoration");
    }
    let loads = inst.uses().filter(|it| it.user.code() == Code::Load);
    let mut users = loads.flat_map(|load| load.user.uses()).map(|it| it.user);
    match users.find(|user| (Code::ImageQueryFormat..=Code::ImageQuerySamples).contains(&user.code())) {
        Some(query) => fail!(
            query,
            (RULE, "StandaloneSpirv-TileAttachmentQCOM-10697"),
            "{inst} is a tile attachment, which cannot be queried"
        ),
        None => Ok(()),
    }
}

fn unusual_numbers(inst: Inst<'_>, class: S, data: Type<'_>) -> Check {
    const FLOATS: [C; 6] =
        [C::BFloat16TypeKHR, C::Float8EXT, C::Float6EXT, C::Float4EXT, C::Float8UnsignedE8M0EXT, C::MXInt8EXT];
    let module = inst.module;
    let refuse = |feature, code: &'static str, vuid: &'static str, what: &str| {
        let holds = Contents::of(data).has(feature);
        ensure!(!holds, inst, (code, vuid), "{data} holds {what}, which this variable in {class} cannot");
        Ok(())
    };
    let is_listed = || inst.uses().any(|it| it.user.code() == Code::EntryPoint);
    if matches!(class, S::Input | S::Output) && module.has_any(&FLOATS) && is_listed() {
        const RULE: &str = "variable.float-encoding";
        refuse(Contents::BFLOAT, RULE, "StandaloneSpirv-OpTypeFloat-10370", "a bfloat16")?;
        refuse(Contents::TINY_FLOAT, RULE, "StandaloneSpirv-OpTypeFloat-10823", "a float of 8 bits or fewer")?;
    }
    if module.has(C::LongVectorEXT) {
        const RULE: &str = "variable.long-vector";
        let is_laid_out = matches!(class, S::StorageBuffer | S::Uniform | S::PushConstant | S::ShaderRecordBufferKHR);
        if !is_laid_out && class != S::Workgroup {
            refuse(Contents::LONG_VECTOR, RULE, "StandaloneSpirv-Type-12297", "a vector of over 4 components")?;
        } else if is_laid_out || module.is_decorated(data.id(), Decoration::Block) {
            let what = "a vector whose length is left to specialization";
            refuse(Contents::UNSIZED_VECTOR, RULE, "StandaloneSpirv-Function-12294", what)?;
        }
    }
    Ok(())
}

fn invariance(inst: Inst<'_>, class: S, data: Type<'_>) -> Check {
    let module = inst.module;
    let members = if data.is_struct() { module.decorations(data.id()) } else { &[] };
    module.spend(members.len())?;
    match module.decorations(inst.id()).iter().chain(members).find(|it| it.decoration == Decoration::Invariant) {
        Some(decorated) => fail!(
            inst,
            ("variable.invariant", "StandaloneSpirv-Invariant-04677"),
            see decorated,
            "Invariant is for Input and Output, but {inst} is in {class}"
        ),
        None => Ok(()),
    }
}
