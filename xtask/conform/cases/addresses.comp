// Device addresses: recursion, arithmetic and casts.
#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, std430) buffer Node { Node next; vec3 value; };
layout(buffer_reference, std430, buffer_reference_align = 4) writeonly buffer Words { uint w[]; };
layout(push_constant) uniform Roots { Node first; Words words; int hops; };
vec3 total(Node node) {
    vec3 all = vec3(0.0);
    for (int i = 0; i < 2 && uint64_t(node) != 0ul; i++, node = node.next) all += node.value;
    return all;
}
void main() {
    // Addresses change from run to run, so only their differences are stored.
    Node beyond = first + 2;
    uvec2 halves = uvec2(words);
    Words(halves).w[1] = uint(abs(total(beyond - 2).x) * 64.0) + (uvec2(beyond).x - uvec2(first).x);
    words.w[2] = uint(uint64_t(first + hops) - uint64_t(first));
}
