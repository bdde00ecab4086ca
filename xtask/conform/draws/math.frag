// What ESSL 1.00 has no function or operator for. Every pixel is (0, 1, 0, 0.5), and a wrong one has its check's number as red.
#version 450
layout(location = 1) in float opacity;
layout(location = 0) out vec4 pixel;
bool near(float a, float b) { return abs(a - b) < 0.002; }
int number = 0, failed = 0;
void check(bool holds) { number++; if (!holds && failed == 0) failed = number; }
void main() {
    // No compiler knows that this is 1.
    float one = 2.0 * opacity;
    int i = int(one + 0.5);
    check(ivec4(7, -7, 7, -7) * i % ivec4(3, 3, -3, -3) == ivec4(1, 2, -2, -1));
    check((13 * i & 6) == 4 && (-3 * i & 7) == 5 && (5 * i << 2) == 20 && (-5 * i >> 1) == -3 && ~i == -2);
    check(abs(-3 * i) == 3 && sign(-9 * i) == -1 && clamp(ivec3(-4, 2, 9) * i, 0, 5) == ivec3(0, 2, 5));
    check(min(i, -2) == -2 && max(i, -2) == 1);
    check(trunc(vec2(-1.75, 1.75) * one) == vec2(-1.0, 1.0));
    check(roundEven(vec4(0.5, 1.5, -2.5, 2.75) * floor(one + 0.5)) == vec4(0.0, 2.0, -2.0, 3.0));
    check(near(sinh(one), 1.1752) && near(cosh(one), 1.5431) && near(tanh(-one), -0.7616) && near(tanh(200.0 * one), 1.0));
    check(near(asinh(-one), -0.8814) && near(acosh(2.0 * one), 1.317) && near(atanh(0.5 * one), 0.5493));
    check(!isnan(one) && !isinf(one) && isinf(3e38 * one * (one + 1.0)) && near(fma(one, 2.0, 3.0), 5.0));
    check(mix(vec2(1.0, 2.0), vec2(3.0, 4.0), bvec2(i < 0, i > 0)) == vec2(1.0, 4.0));
    mat4 m = mat4(2, 1, 0, 3, 0, 1, 4, 1, 5, 0, 1, 2, 1, 2, 0, 1) * one;
    check(distance(inverse(m) * (m * vec4(1, 2, 3, 4)), vec4(1, 2, 3, 4)) < 0.01 && near(transpose(m)[0][2], 5.0));
    check(near(determinant(mat3(m)), 22.0) && near(inverse(mat2(m))[0][1], -0.5));
    check(near(outerProduct(vec2(1, 2), vec2(3, 5) * one)[1][0], 5.0));
    pixel = vec4(float(failed) / 255.0, 1.0, 0.0, opacity);
}
