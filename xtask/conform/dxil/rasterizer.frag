#version 460
#extension GL_EXT_fragment_shader_barycentric : require
#extension GL_EXT_fragment_shading_rate : require
#extension GL_EXT_multiview : require
#extension GL_ARB_shader_stencil_export : require
#extension GL_EXT_demote_to_helper_invocation : require
// Every system value of a pixel shader.
in float gl_ClipDistance[3];
in float gl_CullDistance[5];
layout(location = 0) pervertexEXT in vec2 corners[3];
layout(location = 2) noperspective sample in vec2 smoothed;
layout(location = 0) out vec4 color;
layout(location = 3) out ivec2 numbers;

void main() {
    color = vec4(gl_BaryCoordEXT + gl_BaryCoordNoPerspEXT, gl_FragCoord.w) + vec4(corners[gl_PrimitiveID % 3], smoothed + gl_SamplePosition);
    if (gl_ClipDistance[2] < gl_CullDistance[4]) demote;
    numbers = ivec2(gl_Layer + gl_ViewportIndex + gl_ShadingRateEXT, gl_ViewIndex + gl_SampleID + int(gl_FrontFacing) + int(helperInvocationEXT()));
    gl_SampleMask[0] = gl_SampleMaskIn[0] & 5;
    gl_FragDepth = color.x;
    gl_FragStencilRefARB = numbers.y;
}
