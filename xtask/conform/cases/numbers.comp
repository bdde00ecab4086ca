// Bit casts, packing, bit fields and extended arithmetic in every width.
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Io { uint w[]; };
void main() {
    uint a = w[0] * 2654435761u + 77u, b = w[1] * 40503u + 12345u;
    uint64_t wide = pack64(uvec2(a, b));
    u8vec4 bytes = unpack8(a);
    i16vec2 halves = unpack16(int(b));
    w[2] = unpack32(wide * 3ul >> 7).x + uint(pack16(bytes.wy)) + uint(halves.x / int16_t(-3)) + uint(int8_t(-128) >> 2);
    w[3] = packFloat2x16(f16vec2(bytes.xy) * 0.5hf) ^ uint(float16BitsToInt16(unpackFloat2x16(0x3C004000u + (a & 7u)).x));
    w[4] = unpackDouble2x32(double(a) * 0.25lf).y + uint(doubleBitsToInt64(packDouble2x32(uvec2(a, 0x40000000u))));
    w[5] = packUnorm4x8(unpackSnorm4x8(a)) + packHalf2x16(unpackUnorm2x16(b)) + floatBitsToUint(intBitsToFloat(0x3F800000 | int(a & 255u)));
    w[6] = uint(bitfieldExtract(int(a), 3, 9)) + bitfieldInsert(a, b, 4, 8) + bitfieldReverse(b) + bitCount(a) + findMSB(int(b)) + findLSB(a);
    uint carry, high, low;
    w[7] = uaddCarry(a, b, carry) + usubBorrow(b, a, low);
    w[8] = carry + 2u * low;
    umulExtended(a, b, high, low);
    int exponent, top, bottom;
    imulExtended(int(a), -int(b), top, bottom);
    float whole;
    w[9] = high ^ low ^ uint(top) ^ uint(bottom);
    w[10] = uint(frexp(float(b & 1023u), exponent) * 1024.0) + uint(modf(float(a & 63u) / 4.0, whole) * 4.0);
    w[11] = uint(ldexp(whole, exponent)) + uint(int(0x80000000) / int(b | 2u)) + uint(isinf(uintBitsToFloat(0x7F800000u) * whole));
    w[12] = uint(all(not(lessThan(ivec2(a, b), ivec2(0))))) + uint(mix(ivec2(1, 2), ivec2(3, 4), bvec2(a & 1u, b & 1u)).y);
}
