// Functions on bits, which old versions lack. Every pixel is (0, 1, 0, 0.5), and a wrong one has its check's number as red.
#version 450
layout(location = 1) in float opacity;
layout(location = 0) out vec4 pixel;

int number = 0, failed = 0;
void check(bool holds) { number++; if (!holds && failed == 0) failed = number; }
void main() {
    // No compiler knows that this is 1.
    float one = 2.0 * opacity;
    uint u = uint(one + 0.5);
    int i = int(u);
    check(bitCount(uvec2(0xF0F00001u * u, 0u)) == ivec2(9, 0) && bitCount(-i) * 1000 == 32000);
    check(bitfieldReverse(0x12345678u * u) == 0x1E6A2C48u);
    check(findLSB(ivec3(0, 40, -2147483647 - 1) * i) == ivec3(-1, 3, 31));
    check(findMSB(ivec4(0, -1, -9, 9) * i) == ivec4(-1, -1, 3, 3) && findMSB(0x80000001u * u) == 31);
    check(bitfieldExtract(0xABCD1234u * u, 12, 8) == 0xD1u && bitfieldExtract(0xF00 * i, 8, 4) == -1);
    check(bitfieldExtract(7u * u, 0, 32 * i) == 7u && bitfieldExtract(-i, 5, i - 1) == 0);
    check(bitfieldInsert(0xFFFF0000u * u, 0x1A5u, 12, 8) == 0xFFFA5000u && bitfieldInsert(5u, u, 3, i - 1) == 5u);
    uint carry, high, low;
    check(uaddCarry(0xFFFFFFFFu, 2u * u, carry) == 1u && carry == 1u);
    umulExtended(0x80000001u * u, 6u * u, high, low);
    check(high == 3u && low == 6u);
    check(mix(ivec2(1, 2), ivec2(3, 4), bvec2(i > 0, i < 0)) == ivec2(3, 2));
    pixel = vec4(float(failed) / 255.0, 1.0, 0.0, opacity);
}
