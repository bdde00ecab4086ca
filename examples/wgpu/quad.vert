#version 450

// A rectangle, drawn as a strip of four vertices. The first 16 bytes of the push constants are blur.frag's.

layout(push_constant) uniform Quad {
    layout(offset = 16) vec2 corner;
    vec2 size;
} quad;

layout(location = 0) out vec2 uv;

void main() {
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4(quad.corner + uv * quad.size, 0.0, 1.0);
}
