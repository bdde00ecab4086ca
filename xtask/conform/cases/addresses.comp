// Device addresses: recursion, arithmetic and casts.
#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, std430) buffer Node { Node next; vec3 value; };
layout(buffer_reference, std430, buffer_reference_align = 4) writeonly buffer Words { uint w[]; };
layout(push_constant) uniform Roots { Node first; uvec2 words; };
vec3 total(Node node) { vec3 all = vec3(0.0); for (; uint64_t(node) != 0ul; node = node.next) all += node.value; return all; }
void main() { Words(words).w[1] = uint(total(first + 2).x) + uvec2(first).x; }
