//! What each version of GLSL has, by itself or with an extension.

use super::extensions::{Feature, NEVER, core};

macro_rules! features {
    ($($key:ident: $name:literal, $vulkan:literal, $desktop:expr, $es:expr;)*) => {
        $(pub(super) const $key: &Feature = &Feature { name: $name, vulkan: $vulkan, desktop: $desktop, es: $es };)*

        #[cfg(test)]
        pub(super) const ALL: &[&Feature] = &[$($key),*];
    };
}

/// What every version has.
pub(super) const ALWAYS: &Feature = &Feature { name: "", vulkan: "", desktop: core(330), es: core(100) };

// Its name, its extension for Vulkan, and its versions for OpenGL and for OpenGL ES.
features! {
    GEOMETRY: "geometry shaders", "", core(330), core(320).or("GL_EXT_geometry_shader", 310);
    TESSELLATION: "tessellation shaders", "", core(400), core(320).or("GL_EXT_tessellation_shader", 310);
    COMPUTE: "compute shaders", "", core(430), core(310);
    MESH: "mesh and task shaders", "GL_EXT_mesh_shader", NEVER, NEVER;
    RAY_TRACING: "ray tracing", "GL_EXT_ray_tracing", NEVER, NEVER;
    RAY_TRACING_NV: "NVIDIA's ray tracing", "GL_NV_ray_tracing", NEVER, NEVER;
    RAY_QUERY: "ray queries", "GL_EXT_ray_query", NEVER, NEVER;
    POSITION_FETCH: "the vertices of a hit triangle", "GL_EXT_ray_tracing_position_fetch", NEVER, NEVER;
    CULL_MASK: "a ray's cull mask", "GL_EXT_ray_cull_mask", NEVER, NEVER;
    MOTION_BLUR: "rays with a time", "GL_NV_ray_tracing_motion_blur", NEVER, NEVER;
    GEOMETRY_STREAMS: "geometry streams", "", core(400), NEVER;
    GEOMETRY_INSTANCES: "instanced geometry shaders", "", core(400), core(320).or("GL_EXT_geometry_shader", 310);
    GEOMETRY_POINT_SIZE: "the point size in a geometry shader", "", core(330), NEVER.or("GL_EXT_geometry_point_size", 310);
    TESSELLATION_POINT_SIZE: "the point size in a tessellation shader", "", core(400), NEVER.or("GL_EXT_tessellation_point_size", 310);

    DOUBLES: "64-bit floats", "", core(400), NEVER;
    INT64: "64-bit integers", "GL_EXT_shader_explicit_arithmetic_types_int64", NEVER.or("GL_ARB_gpu_shader_int64", 400), NEVER;
    INT16: "16-bit integers", "GL_EXT_shader_explicit_arithmetic_types_int16", NEVER, NEVER;
    INT8: "8-bit integers", "GL_EXT_shader_explicit_arithmetic_types_int8", NEVER, NEVER;
    FLOAT16: "16-bit floats", "GL_EXT_shader_explicit_arithmetic_types_float16", NEVER, NEVER;
    BFLOAT16: "bfloat16", "GL_EXT_bfloat16", NEVER, NEVER;
    FLOAT_E4M3: "E4M3 floats", "GL_EXT_float_e4m3", NEVER, NEVER;
    FLOAT_E5M2: "E5M2 floats", "GL_EXT_float_e5m2", NEVER, NEVER;
    UNSIGNED: "what only unsigned integers can say", "", core(330), core(300);
    OBLONG_MATRICES: "matrices that are not square", "", core(330), core(300);
    NESTED_ARRAYS: "arrays of arrays", "", core(430).or("GL_ARB_arrays_of_arrays", 330), core(310);
    ARRAY_VALUES: "arrays as results or in expressions", "", core(330), core(300);
    NULL_INITIALIZER: "large or shared memory that starts as zeros", "GL_EXT_null_initializer", NEVER, NEVER;
    COOPERATIVE_MATRIX: "cooperative matrices", "GL_KHR_cooperative_matrix", NEVER, NEVER;
    COOPERATIVE_MATRIX_2: "tensor layouts and operations on whole cooperative matrices", "GL_NV_cooperative_matrix2", NEVER, NEVER;

    BIT_OPERATORS: "operations on bits, but for shifts and simple masks by a constant", "", core(330), core(300);
    BIT_CASTS: "the bits of a float", "", core(330), core(300);
    BIT_FUNCTIONS: "bit fields, bit counts and carries", "", core(400), core(310);
    INTEGER_MIX: "a choice by lane among integers or booleans", "", core(450), core(310);
    FMA: "fused multiply-add", "", core(400), core(320);
    EXPONENTS: "frexp and ldexp", "", core(400).or("GL_ARB_gpu_shader5", 330), core(310);
    MODF: "modf", "", core(330), core(300);
    PRECISE: "arithmetic that may not be contracted", "", core(400).or("GL_ARB_gpu_shader5", 330), core(320).or("GL_EXT_gpu_shader5", 310);
    PACK_2X16: "packing into two halves", "", core(420).or("GL_ARB_shading_language_packing", 330), core(300);
    PACK_4X8: "packing into four bytes", "", core(400).or("GL_ARB_shading_language_packing", 330), core(310);
    DERIVATIVES: "derivatives", "", core(330), core(300).or("GL_OES_standard_derivatives", 100);
    DERIVATIVE_CONTROL: "fine and coarse derivatives", "", core(450).or("GL_ARB_derivative_control", 400), NEVER;
    COMPUTE_DERIVATIVES: "derivatives in compute shaders", "GL_NV_compute_shader_derivatives", NEVER.or("GL_NV_compute_shader_derivatives", 450), NEVER.or("GL_NV_compute_shader_derivatives", 320);
    INTEGER_DOT: "integer dot products", "GL_EXT_integer_dot_product", NEVER, NEVER;
    CONTINUE_IN_SWITCH: "a continue inside a switch", "", core(330), core(300);
    CONTROL_HINTS: "hints on loops and branches", "GL_EXT_control_flow_attributes", NEVER, NEVER;
    TERMINATE: "terminateInvocation", "GL_EXT_terminate_invocation", NEVER, NEVER;
    DEMOTE: "demotion to a helper invocation", "GL_EXT_demote_to_helper_invocation", NEVER.or("GL_EXT_demote_to_helper_invocation", 330), NEVER.or("GL_EXT_demote_to_helper_invocation", 300);
    DEBUG_PRINTF: "debug printing", "GL_EXT_debug_printf", NEVER, NEVER;
    INTRINSICS: "instructions and modes that GLSL has no word for", "GL_EXT_spirv_intrinsics", NEVER, NEVER;

    UNIFORM_BLOCKS: "uniform blocks", "", core(330), core(300);
    STORAGE_BUFFERS: "storage buffers", "", core(430), core(310);
    BINDINGS: "bindings in the source", "", core(420), core(310);
    MEMBER_OFFSETS: "offsets on members", "", core(440), NEVER;
    SCALAR_LAYOUT: "the scalar layout", "GL_EXT_scalar_block_layout", NEVER, NEVER;
    BUFFER_REFERENCE: "device addresses", "GL_EXT_buffer_reference", NEVER, NEVER;
    BUFFER_REFERENCE_UVEC2: "device addresses as two integers", "GL_EXT_buffer_reference_uvec2", NEVER, NEVER;
    INDEXED_SAMPLERS: "a variable index into samplers or uniform blocks", "", core(400).or("GL_ARB_gpu_shader5", 330), core(320).or("GL_EXT_gpu_shader5", 310);
    INDEXED_STORAGE: "a variable index into storage buffers or images", "", core(420), NEVER;
    NON_UNIFORM: "non-uniform or unbounded arrays of descriptors", "GL_EXT_nonuniform_qualifier", NEVER, NEVER;
    DESCRIPTOR_HEAP: "descriptor heaps", "GL_EXT_descriptor_heap", NEVER, NEVER;

    SAMPLERLESS: "textures with no sampler", "GL_EXT_samplerless_texture_functions", NEVER, NEVER;
    TEXTURE_1D: "1D and rectangle textures", "", core(330), NEVER;
    TEXTURE_3D: "3D textures", "", core(330), core(300).or("GL_OES_texture_3D", 100);
    TEXTURE_KINDS: "layers, integer textures, depth cubes, and levels of depth or 3D textures", "", core(330), core(300);
    SHADOW_SAMPLERS: "depth comparison", "", core(330), core(300).or("GL_EXT_shadow_samplers", 100);
    CUBE_ARRAYS: "arrays of cubes", "", core(400).or("GL_ARB_texture_cube_map_array", 330), core(320).or("GL_EXT_texture_cube_map_array", 310);
    TEXEL_BUFFERS: "texel buffers", "", core(330), core(320).or("GL_EXT_texture_buffer", 310);
    MULTISAMPLE: "multisampled textures", "", core(330), core(310);
    MULTISAMPLE_ARRAYS: "multisampled textures with layers", "", core(330), core(320).or("GL_OES_texture_storage_multisample_2d_array", 310);
    TEXEL_ACCESS: "fetches, offsets and size queries", "", core(330), core(300);
    EXPLICIT_LEVELS: "gradients, or a fragment shader's own level of detail", "", core(330), core(300).or("GL_EXT_shader_texture_lod", 100);
    SHADOW_LOD: "a level of detail on layered depth comparisons", "GL_EXT_texture_shadow_lod", NEVER.or("GL_EXT_texture_shadow_lod", 330), NEVER.or("GL_EXT_texture_shadow_lod", 300);
    VARIABLE_OFFSETS: "a variable texel offset", "GL_EXT_texture_offset_non_const", NEVER, NEVER;
    GATHER: "gathers", "", core(400).or("GL_ARB_gpu_shader5", 330), core(310);
    GATHER_OFFSETS: "gathers with a variable offset or four offsets", "", core(400).or("GL_ARB_gpu_shader5", 330), core(320).or("GL_EXT_gpu_shader5", 310);
    QUERY_LOD: "querying the level of detail", "", core(400), NEVER.or("GL_EXT_texture_query_lod", 300);
    QUERY_LEVELS: "querying the number of levels", "", core(430).or("GL_ARB_texture_query_levels", 330), NEVER;
    QUERY_SAMPLES: "querying the number of samples", "", core(450).or("GL_ARB_shader_texture_image_samples", 330), NEVER;
    SPARSE: "sparse images", "GL_ARB_sparse_texture2", NEVER.or("GL_ARB_sparse_texture2", 450), NEVER;
    SPARSE_CLAMP: "a minimum level of detail", "GL_ARB_sparse_texture_clamp", NEVER.or("GL_ARB_sparse_texture_clamp", 450), NEVER;
    STORAGE_IMAGES: "storage images", "", core(420), core(310);
    IMAGE_SIZE: "the size of a storage image", "", core(430), core(310);
    GENERAL_IMAGES: "storage images that are multisampled, have no format, or are read and written in a wide format", "", core(420), NEVER;
    MORE_IMAGE_FORMATS: "the extended image formats", "", core(420), NEVER.or("GL_NV_image_formats", 310);
    UNFORMATTED_READS: "reading an image that has no format", "GL_EXT_shader_image_load_formatted", NEVER.or("GL_EXT_shader_image_load_formatted", 420), NEVER;
    IMAGE_INT64: "images of 64-bit integers", "GL_EXT_shader_image_int64", NEVER, NEVER;

    MEMORY_BARRIERS: "memory barriers", "", core(430), core(310);
    MEMORY_SCOPES: "memory scopes and semantics", "GL_KHR_memory_scope_semantics", NEVER, NEVER;
    IMAGE_ATOMICS: "atomics on images", "", core(420), core(320).or("GL_OES_shader_image_atomic", 310);
    ATOMIC_INT64: "64-bit atomics", "GL_EXT_shader_atomic_int64", NEVER.or("GL_NV_shader_atomic_int64", 430), NEVER;
    ATOMIC_FLOAT: "float atomics", "GL_EXT_shader_atomic_float", NEVER.or("GL_NV_shader_atomic_float", 430), NEVER;
    ATOMIC_FLOAT_2: "atomic float extremes and 16-bit atomics", "GL_EXT_shader_atomic_float2", NEVER, NEVER;
    INTERLOCK: "interlocks", "GL_ARB_fragment_shader_interlock", NEVER.or("GL_ARB_fragment_shader_interlock", 420), NEVER;
    SUBGROUP_BASIC: "subgroups", "GL_KHR_shader_subgroup_basic", NEVER.or("GL_KHR_shader_subgroup_basic", 430), NEVER.or("GL_KHR_shader_subgroup_basic", 310);
    SUBGROUP_VOTE: "subgroup votes", "GL_KHR_shader_subgroup_vote", NEVER.or("GL_KHR_shader_subgroup_vote", 430), NEVER.or("GL_KHR_shader_subgroup_vote", 310);
    SUBGROUP_BALLOT: "subgroup ballots", "GL_KHR_shader_subgroup_ballot", NEVER.or("GL_KHR_shader_subgroup_ballot", 430), NEVER.or("GL_KHR_shader_subgroup_ballot", 310);
    SUBGROUP_SHUFFLE: "subgroup shuffles", "GL_KHR_shader_subgroup_shuffle", NEVER.or("GL_KHR_shader_subgroup_shuffle", 430), NEVER.or("GL_KHR_shader_subgroup_shuffle", 310);
    SUBGROUP_RELATIVE: "relative subgroup shuffles", "GL_KHR_shader_subgroup_shuffle_relative", NEVER.or("GL_KHR_shader_subgroup_shuffle_relative", 430), NEVER.or("GL_KHR_shader_subgroup_shuffle_relative", 310);
    SUBGROUP_ARITHMETIC: "subgroup arithmetic", "GL_KHR_shader_subgroup_arithmetic", NEVER.or("GL_KHR_shader_subgroup_arithmetic", 430), NEVER.or("GL_KHR_shader_subgroup_arithmetic", 310);
    SUBGROUP_CLUSTERED: "subgroup clusters", "GL_KHR_shader_subgroup_clustered", NEVER.or("GL_KHR_shader_subgroup_clustered", 430), NEVER.or("GL_KHR_shader_subgroup_clustered", 310);
    SUBGROUP_QUAD: "subgroup quads", "GL_KHR_shader_subgroup_quad", NEVER.or("GL_KHR_shader_subgroup_quad", 430), NEVER.or("GL_KHR_shader_subgroup_quad", 310);
    SUBGROUP_ROTATE: "subgroup rotation", "GL_KHR_shader_subgroup_rotate", NEVER, NEVER;
    SUBGROUP_FLOAT16: "subgroup operations on 16-bit floats", "GL_EXT_shader_subgroup_extended_types_float16", NEVER, NEVER;
    SUBGROUP_INT8: "subgroup operations on 8-bit integers", "GL_EXT_shader_subgroup_extended_types_int8", NEVER, NEVER;
    SUBGROUP_INT16: "subgroup operations on 16-bit integers", "GL_EXT_shader_subgroup_extended_types_int16", NEVER, NEVER;
    SUBGROUP_INT64: "subgroup operations on 64-bit integers", "GL_EXT_shader_subgroup_extended_types_int64", NEVER, NEVER;

    VARYING_LOCATIONS: "locations on varyings", "", core(410), core(310);
    COMPONENTS: "components of a location", "", core(440), NEVER;
    TRANSFORM_FEEDBACK: "transform feedback", "", core(440), NEVER;
    DOUBLE_ATTRIBUTES: "64-bit vertex inputs", "", core(410), NEVER;
    FLAT: "flat or centroid interpolation, and integer varyings or outputs", "", core(330), core(300);
    NO_PERSPECTIVE: "interpolation without perspective", "", core(330), NEVER.or("GL_NV_shader_noperspective_interpolation", 300);
    SAMPLE_INTERPOLATION: "interpolation at a sample or an offset", "", core(400).or("GL_ARB_gpu_shader5", 330), core(320).or("GL_OES_shader_multisample_interpolation", 300);
    SAMPLE_VARIABLES: "the sample's index, position and mask", "", core(400), core(320).or("GL_OES_sample_variables", 300);
    DRAW_BUFFERS: "several color outputs", "", core(330), core(300).or("GL_EXT_draw_buffers", 100);
    DUAL_SOURCE: "a second blend source", "", core(330), NEVER.or("GL_EXT_blend_func_extended", 300);
    FRAGMENT_DEPTH: "writing depth", "", core(330), core(300).or("GL_EXT_frag_depth", 100);
    DEPTH_HINTS: "conservative depth", "", core(420), NEVER;
    EARLY_TESTS: "early fragment tests", "", core(420), core(310);
    POST_DEPTH_COVERAGE: "coverage after the depth test", "GL_ARB_post_depth_coverage", NEVER.or("GL_ARB_post_depth_coverage", 420), NEVER;
    STENCIL_EXPORT: "writing the stencil reference", "GL_ARB_shader_stencil_export", NEVER.or("GL_ARB_shader_stencil_export", 330), NEVER;
    CLIP_DISTANCE: "clip distances", "", core(330), NEVER.or("GL_EXT_clip_cull_distance", 300);
    CULL_DISTANCE: "cull distances", "", core(450).or("GL_ARB_cull_distance", 330), NEVER.or("GL_EXT_clip_cull_distance", 300);
    DRAW_INDEX: "the draw's index", "", core(460).or("GL_ARB_shader_draw_parameters", 330), NEVER;
    DRAW_BASES: "the base vertex and instance as built-ins", "", core(460), NEVER;
    VERTEX_INDEX: "the vertex and instance index as built-ins", "", core(330), core(300);
    PRIMITIVE_ID: "the primitive's index", "", core(330), core(320).or("GL_EXT_geometry_shader", 310);
    LAYER_INPUT: "the layer in a fragment shader", "", core(430), core(320).or("GL_EXT_geometry_shader", 310);
    VIEWPORTS: "the viewport index", "", core(430), NEVER.or("GL_OES_viewport_array", 320);
    EARLY_LAYER: "choosing the layer or viewport before the geometry stage", "GL_ARB_shader_viewport_layer_array", NEVER.or("GL_ARB_shader_viewport_layer_array", 410), NEVER;
    HELPER_INVOCATION: "asking whether an invocation is a helper", "", core(450), core(310);
    MULTIVIEW: "multiview", "GL_EXT_multiview", NEVER, NEVER;
    DEVICE_GROUP: "device groups", "GL_EXT_device_group", NEVER, NEVER;
    SHADING_RATE: "shading rates", "GL_EXT_fragment_shading_rate", NEVER, NEVER;
    INVOCATION_DENSITY: "fragment density", "GL_EXT_fragment_invocation_density", NEVER, NEVER;
    BARYCENTRIC: "barycentrics", "GL_EXT_fragment_shader_barycentric", NEVER.or("GL_EXT_fragment_shader_barycentric", 450), NEVER.or("GL_EXT_fragment_shader_barycentric", 320);
    FULL_COVERAGE: "asking whether a fragment is fully covered", "GL_NV_conservative_raster_underestimation", NEVER.or("GL_NV_conservative_raster_underestimation", 430), NEVER;
    SM_BUILT_INS: "NVIDIA's warp and multiprocessor numbers", "GL_NV_shader_sm_builtins", NEVER, NEVER;
    CORE_BUILT_INS: "Arm's warp and core numbers", "GL_ARM_shader_core_builtins", NEVER, NEVER;
}
