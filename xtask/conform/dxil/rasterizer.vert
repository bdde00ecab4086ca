#version 460
#extension GL_ARB_shader_viewport_layer_array : require
#extension GL_EXT_fragment_shading_rate : require
#extension GL_EXT_multiview : require
// Every system value of a vertex shader, outputs that are read back or indexed, and a UAV.
out gl_PerVertex { invariant vec4 gl_Position; float gl_ClipDistance[3]; float gl_CullDistance[5]; };
layout(location = 1) in mat2 turn;
layout(location = 4) in ivec2 which;
layout(location = 0) out vec2 parts[3];
layout(binding = 0) buffer Seen { uint seen; };

void main() {
    gl_Position = vec4(turn[which.x & 1], gl_ViewIndex, 1.0);
    gl_Position.x *= gl_Position.y;
    parts = vec2[](vec2(gl_BaseVertex), vec2(gl_BaseInstance), vec2(gl_DrawID));
    parts[which.y & 1] += vec2(gl_VertexIndex, gl_InstanceIndex);
    gl_ClipDistance = float[](1.0, 2.0, 3.0);
    gl_CullDistance = float[](1.0, 2.0, 3.0, 4.0, 5.0);
    gl_Layer = 0;
    gl_ViewportIndex = 0;
    gl_PrimitiveShadingRateEXT = 0;
    atomicOr(seen, 1u);
}
