// Neighbours write bytes and halves of one word, through views that share a binding.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 4) in;
struct Item { float16_t scale; int8_t small[3]; uint16_t wide; };
layout(binding = 0) buffer Items { Item items[]; };
layout(binding = 1) buffer Bytes { uint8_t bytes[]; };
layout(binding = 1) buffer Words { uint words[]; };
layout(binding = 2) buffer Results { ivec4 results[]; };
layout(push_constant) uniform Push { layout(offset = 6) int16_t bias; u8vec2 pair; float weights[2]; };
void main() {
    uint i = gl_GlobalInvocationID.x + 12 * gl_WorkGroupID.y;
    Item item = items[i];
    int8_t product = item.small[i % 3] * int8_t(77) - int8_t(bias);
    results[i] = ivec4(product >> 1, uint16_t(item.wide * 40000us) / 3us, words[i + 8] + pair.y, items.length() + bytes.length());
    results[i].w += int(weights[i & 1] * 64.0) + int(pack16(u8vec2(product, 200))) + float16BitsToInt16(item.scale);
    bytes[i] = uint8_t(-product);
    items[i] = Item(item.scale * 2.0hf, int8_t[](product, abs(product), int8_t(-128)), ~item.wide);
}
