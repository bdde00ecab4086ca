//! The passes that each version of GLSL needs, in order.

use rustc_hash::FxHashMap;
use spirula_grammar::StorageClass;
use spirula_ir::{Body, Error, ErrorKind, Global, Module, Packing, Type, TypeKind};
use spirula_passes::legalize::{self, Fallbacks, Fitter, Polyfills, SamplerElement, compares_depth};

use super::features as f;
use super::{GlslOptions, Profile, blocks, linking};

/// The sampler of each image that has been combined with one.
pub(super) type Samplers = FxHashMap<Global, SamplerElement>;

pub(super) fn legalize(module: &mut Module, options: &GlslOptions, fitter: &mut Fitter) -> Result<Samplers, Error> {
    let profile = options.profile;
    spirula_passes::simplify(module)?;
    let has_array = if profile.is_legacy() { legalize::types_with_arrays(module) } else { Vec::new() };
    legalize::store_initializers(module, |_, ty| has_array.get(ty.index()) == Some(&true))?;
    legalize::adjust_position(module, options.clip_space)?;
    legalize::type_descriptor_heaps(module)?;
    // A parameter's type would have to say whether it compares, and what format a storage image has.
    let compares = |body: &Body| body.order.iter().any(|&local| compares_depth(body[local].op.code()));
    let compares = module.functions.len() > 1 && module.functions.values().any(|function| compares(&function.body));
    let has_samplers = || module.all_types().any(|ty| module.kind(ty) == TypeKind::Sampler);
    let may_recombine = profile.is_open_gl() && has_samplers();
    legalize::specialize_arguments(module, |module, ty: Type| match module.kind(ty) {
        TypeKind::Sampler => !profile.is_open_gl(),
        TypeKind::Image(image) => !image.storage && !profile.is_open_gl(),
        TypeKind::SampledImage(_) => !compares && !may_recombine,
        _ => false,
    })?;
    legalize::compute_device_addresses(module)?;
    legalize::split_copies(module)?;
    legalize::narrow_switches(module)?;
    if profile.is_open_gl() {
        return for_open_gl(module, profile, fitter).map_err(|error| match error.kind() {
            ErrorKind::Unsupported => Error::unsupported(format!("{profile} cannot express {}", error.message()))
                .with_help("the target glsl, for Vulkan, does not need this step")
                .at(error.offset().unwrap_or(0) as u32),
            _ => error,
        });
    }
    legalize::pad_buffers(module, fitter, &[Packing::Std140, Packing::Std430, Packing::Scalar])?;
    legalize::apply_polyfills(module, Polyfills::USUAL).map(|()| Samplers::default())
}

fn for_open_gl(module: &mut Module, profile: Profile, fitter: &mut Fitter) -> Result<Samplers, Error> {
    // The originals of the functions that were copied still take images and samplers.
    spirula_passes::empty_unreached_functions(module)?;
    legalize::fetch_input_attachments(module)?;
    let samplers = legalize::combine_samplers(module)?;
    legalize::split_interface(module, profile.is_es())?;
    // What this version has no blocks or addresses for is refused by that name later.
    if profile.has(f::UNIFORM_BLOCKS)
        && !module.all_types().any(|ty| module.storage_class(ty) == Some(StorageClass::PhysicalStorageBuffer))
    {
        legalize::flatten_buffers(module, |module, global| blocks::open_gl_fit(module, global, fitter).is_none())?;
    }
    let lacks_bit_functions = !profile.has(f::BIT_FUNCTIONS);
    legalize::apply_polyfills(
        module,
        Polyfills { constant_modulus: false, all_extended_arithmetic: lacks_bit_functions, ..Polyfills::USUAL },
    )?;
    let fallbacks = Fallbacks {
        modulus: true,
        ordered_atomics: true,
        fma: !profile.has(f::FMA),
        integer_select: !profile.has(f::INTEGER_MIX),
        bit_functions: lacks_bit_functions,
        rare_functions: false,
        rare_matrix_functions: false,
        double_functions: false,
        first_generation: profile.is_legacy(),
    };
    legalize::apply_fallbacks(module, fallbacks)?;
    if profile.is_legacy() {
        legalize::insert_array_elements(module)?;
    }
    if profile.is_es() {
        legalize::keep_precision(module)?;
    }
    linking::name_uniforms(module);
    Ok(samplers)
}
