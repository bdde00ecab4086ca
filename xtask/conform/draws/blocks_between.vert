// Writes a block, where blocks_between.frag reads single variables and a struct. Both call their uniforms the same.
#version 450
layout(location = 0) out Block { vec3 skipped; float fade; layout(location = 4) vec2 pairs[2]; vec3 paint; float spare; } block;
layout(binding = 0) uniform Scene { float zero, one; } scene;
layout(push_constant) uniform Push { float zero; } push;
void main() {
    block.fade = 0.5 * scene.one;
    block.pairs = vec2[2](vec2(7.0), vec2(push.zero, 3.0));
    block.paint = vec3(0.0, 1.0, 0.0);
    block.spare = 0.0;
    gl_Position = vec4(vec2(gl_VertexIndex << 1 & 2, gl_VertexIndex & 2) * 2.0 - 1.0, 0.0, 1.0);
}
