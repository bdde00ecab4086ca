// With these defaults, WGSL would reject each expression here that it could evaluate.
#version 450
layout(local_size_x_id = 3) in;
layout(constant_id = 0) const uint ZERO = 0;
layout(constant_id = 1) const int LARGE = 0x7fffffff;
layout(constant_id = 2) const float HUGE = 3e38;
const int WRAPPED = LARGE + 2;
layout(binding = 0) buffer Words { uint never; uint words[]; };
layout(binding = 1) buffer Floats { float floats[]; };
shared uint table[gl_WorkGroupSize.x * 2];
void main() {
    if (gl_GlobalInvocationID != uvec3(0)) return;
    uint few[2] = uint[](1, 2);
    words[0] = WRAPPED;
    words[1] = (ZERO - 1) * 3 + uint(LARGE << 4) + uint(-(-LARGE - 1));
    words[2] = uint(isinf(HUGE * 4.0)) + 2 * uint(floats[0] < 1.0 / 0.0);
    floats[1] = min(floats[1], 3.402823466e38);
    if (never == 12345) {
        words[3] = words[4] / ZERO + words[5] % 0 + (words[6] << (ZERO + 40)) + few[ZERO + 5] + table[100];
        words[4] = (uvec2(words[4]) / uvec2(words[5], 0)).x + bitfieldExtract(words[6], 30, int(ZERO) + 5);
        floats[2] = clamp(floats[2], 1.0, 0.0) + smoothstep(1.0, 1.0, floats[3]) + sqrt(-HUGE) + ldexp(floats[4], 200);
    }
}
