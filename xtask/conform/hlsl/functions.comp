// Each function that HLSL lacks, or defines otherwise.
#version 460
layout(local_size_x = 4) in;
struct In { vec4 f; ivec4 i; };
struct Out { vec4 f[16]; ivec4 i[10]; };
layout(binding = 0) writeonly buffer Results { Out results[4]; };
layout(binding = 1) readonly buffer Sources { In sources[4]; };

void main() {
    vec4 f = sources[gl_LocalInvocationIndex].f;
    ivec4 i = sources[gl_LocalInvocationIndex].i - 3;
    Out o;
    o.i[0] = ivec4(packUnorm4x8(f), packSnorm4x8(f), packUnorm2x16(f.xy), packSnorm2x16(f.zw));
    o.f[0] = unpackUnorm4x8(uint(i.x) * 0x1234567u);
    o.f[1] = unpackSnorm4x8(uint(i.y) * 0x89ABCDEu);
    o.f[2] = vec4(unpackUnorm2x16(uint(i.z) * 0x1234567u), unpackSnorm2x16(uint(i.w) * 0x89ABCDEu));
    o.f[3] = vec4(unpackHalf2x16(packHalf2x16(f.xy)), mod(f.zw, 0.75));
    o.f[4] = frexp(f, o.i[1]);
    o.f[5] = modf(f, o.f[6]);
    o.f[7] = ldexp(f, i % 8);
    o.f[8] = asinh(f) + acosh(abs(f) + 1.5) + atanh(f / 8.0);
    o.f[9] = sign(f) + roundEven(f) + fract(f);
    o.f[10] = outerProduct(f, f.wzy) * f.yxw;
    o.f[11] = inverse(mat4(8.0) + outerProduct(f, f.yzwx) / 8.0)[1];
    o.f[12] = vec4(refract(f.xyz, vec3(0.0, 1.0, 0.0), 0.5), faceforward(f.x, f.y, f.z));
    o.f[13] = vec4(reflect(f.x, 1.0), length(f.y), step(f.x, f.y), atan(f.z, 5.0));
    o.f[14] = mix(f, f.wzyx, lessThan(i, ivec4(0)));
    o.f[15] = vec4(f.xy * mat3x2(f, f.zy), determinant(mat2(f)));
    o.i[2] = findMSB(i);
    o.i[3] = findMSB(uvec4(i));
    o.i[4] = findLSB(i) + 64 * bitCount(i);
    o.i[5] = bitfieldExtract(i, 1, 3) + bitfieldReverse(i);
    o.i[6] = bitfieldInsert(i, i.yzwx, 4, 9);
    imulExtended(i * 0x1234567, i.wzyx * 0x7654321, o.i[7], o.i[8]);
    o.i[9] = ivec4(greaterThan((i & 3) + 0x7FFFFFFE, i & 3)) + 2 * sign(i);
    results[gl_LocalInvocationIndex] = o;
}
