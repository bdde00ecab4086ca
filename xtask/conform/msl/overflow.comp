// Arithmetic that wraps in SPIR-V, and that C++ would promote or leave undefined.
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int given[4]; ivec4 words[8]; } data;

void main() {
    if (gl_WorkGroupID != uvec3(0)) return;
    int big = 0x7FFFFFF0 | data.given[0], small = data.given[1] & 7;
    uint16_t wide = uint16_t(big);
    int8_t byte = int8_t(big >> 1 ^ 0x80);
    i16vec2 pair = i16vec2(32767, -32768) - i16vec2(-small, small);
    int sum = big;
    sum += 100;
    sum *= 3;
    data.words[0] = ivec4(sum, -(big | 15) - 1, -(-(big | 15) - 1), big << small);
    data.words[1] = ivec4(wide * wide, wide << small, uint16_t(~wide) >> 1, wide + wide < wide);
    data.words[2] = ivec4(byte + byte, -byte >> 1, uint8_t(byte) >> small, abs(byte));
    data.words[3] = ivec4(pair * pair, pair >> small);
    data.words[4] = ivec4(big) * ivec4(big, 2, -3, small) + big;
    data.words[5] = ivec4(findLSB(small), findMSB(small), findMSB(-small), findMSB(uint(big) << 1));
    data.words[6] = ivec4(sign(small - 3), bitfieldExtract(big, small, 4), bitCount(big), bitfieldReverse(big));
    data.words[7] = ivec4(unpack32(int64_t(big) * big * big), unpack8(wide));
}
