#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_integer_dot_product : require
// Functions that DXIL has only for other widths, or not at all.
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer In { dvec4 d; vec4 f; f16vec4 h; uvec4 u; };
layout(binding = 1) buffer Out { dvec4 wide[8]; vec4 plain[4]; f16vec4 narrow[3]; ivec4 whole[4]; };
const float16_t table[3] = {0.5hf, 1.5hf, -2.0hf};

void main() {
    ivec4 exponent;
    dvec4 rest;
    wide[0] = sqrt(abs(d) * dvec4(1.0lf, 1e40lf, 1e-3lf, 0.0lf));
    wide[1] = frexp(d * 1e100lf, exponent) + inversesqrt(abs(d) + 1.0lf);
    wide[2] = ldexp(d, ivec4(u & 7u) - 3) + modf(d * 7.3lf, rest);
    wide[3] = rest + roundEven(floor(d * 8.0lf) * 0.5lf) + ceil(d * 3e9lf) + fract(d);
    wide[4] = normalize(d + 9.0lf) + length(d) + smoothstep(-4.0lf, 4.0lf, d);
    dmat2 square = inverse(dmat2(d) + dmat2(16.0lf));
    wide[5] = dvec4(square[0], square[1]) + determinant(outerProduct(d.xyz, d.yzw) + dmat3(2.0lf));
    plain[0] = vec4(atan(f.x, f.y), atan(f.z, -abs(f.w) - 1.0), asinh(f.x), atanh(fract(f.y) * 0.5));
    plain[1] = inverse(mat4(f, f.yzwx, f.zwxy, f.wxyz) + mat4(32.0)) * f;
    plain[2] = ldexp(f * 1e-30, ivec4(100));
    precise float exact = sqrt(abs(f.x)) * f.y + f.z;
    plain[3].x = exact;
    narrow[0] = ldexp(h, ivec4(2)) + floor(h) + table[u.x % 3u];
    narrow[1] = f16vec4(isnan(h)) + mix(h, h.wzyx, 0.25hf);
    whole[0] = exponent;
    whole[1] = ivec4(dotPacked4x8EXT(int(u.x * 0x1234567u), int(u.y * 0x7654321u)), dotPacked4x8EXT(int(u.x * 0x1234567u), u.z * 0x9876543u),
        dotAccSatEXT(ivec2(u.xy & 7u), ivec2(u.zw & 7u), 0x7ffffff0), dotAccSatEXT(u8vec2(u.xy & 3u), u8vec2(u.zw & 3u), 0xfffffffcu));
    whole[2] = ivec4(bitfieldExtract(int(~u.x), int(u.y & 15u), int(u.z & 15u)), bitfieldInsert(u.x, u.y, 0, 32), findMSB(int(u.z) - 4), bitfieldReverse(u.w));
}
