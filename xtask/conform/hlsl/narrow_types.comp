// Neighbouring bytes are written by different invocations, and arithmetic wraps at each width.
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
layout(binding = 0) writeonly buffer Results {
    int8_t bytes[8]; u8vec4 quads[8]; int16_t shorts[8]; f16vec2 halves[8]; int64_t longs[8]; double doubles[8]; ivec4 words[8];
};
layout(binding = 1) readonly buffer Sources { int8_t small[16]; uint wide[8]; };
layout(binding = 2) uniform Constants { u8vec4 tint; i16vec2 pair; double scale; };

void main() {
    uint i = gl_LocalInvocationIndex;
    int8_t x = small[i + 3] * int8_t(77) - int8_t(i * 37u);
    uint w = wide[i] * 0x9E3779B9u + i;
    bytes[i] = x >> 1;
    quads[i] = (unpack8(w) << uint8_t(1)) / uint8_t(3) + tint;
    shorts[i] = int16_t(x) * int16_t(1000) + pair[i & 1u];
    halves[i] = f16vec2(x, i) * 0.5hf;
    longs[i] = (int64_t(x) << 40) + int64_t(pack64(uvec2(w, i)));
    doubles[i] = double(x) * scale;
    words[i] = ivec4(x, uint8_t(x), pack32(u16vec2(x, i)), unpackDouble2x32(double(x)).y);
}
