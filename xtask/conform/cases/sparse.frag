// Sparse and non-uniform access, helper invocations, interpolation and printing.
#version 460
#extension GL_ARB_sparse_texture_clamp : require
#extension GL_ARB_sparse_texture2 : require
#extension GL_EXT_debug_printf : require
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform texture2D tiles[];
layout(binding = 1) uniform sampler bilinear;
layout(binding = 2) uniform Material { vec4 tint; } materials[4];
layout(location = 0) in vec2 at;
layout(location = 1) flat in int which;
layout(location = 0, index = 0) out vec4 base;
layout(location = 0, index = 1) out vec4 color;
layout(depth_greater) out float gl_FragDepth;
void main() {
    vec4 texel = textureOffsetClampARB(nonuniformEXT(sampler2D(tiles[which & 3], bilinear)), at, ivec2(1), 0.5, 1.0);
    // Translated but never run: a sparse read of the runner's images crashes lavapipe.
    if (which > 100) {
        int status = sparseTextureOffsetClampARB(nonuniformEXT(sampler2D(tiles[which & 3], bilinear)), at, ivec2(1), 0.5, texel, 1.0);
        if (!sparseTexelsResidentARB(status)) demote;
    }
    if (texel.x < 0.25) demote;
    if (helperInvocationEXT()) debugPrintfEXT("missing \"%d\"\t\\\n", which);
    base = texel;
    color = texel * materials[nonuniformEXT(which & 3)].tint + interpolateAtOffset(at, vec2(0.25)).x;
    gl_FragDepth = 1.0;
    gl_SampleMask[0] = gl_SampleMaskIn[0] & 1;
}
