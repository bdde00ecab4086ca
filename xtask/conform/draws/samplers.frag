// Separate samplers. A texture's first texel is 16 times its set, binding, sampler's binding and element. Every pixel is (0, 1, 0, 0.5), and a wrong one has its check's number as red.
#version 450
layout(location = 1) in float opacity;
layout(location = 0) out vec4 pixel;
layout(binding = 1) uniform texture2D picture;
layout(binding = 2) uniform texture2D pictures[2];
layout(binding = 4) uniform sampler plain;
layout(binding = 5) uniform sampler others[2];
layout(set = 1, binding = 1) uniform sampler2D both;
vec4 code(vec4 texel) { return floor(texel * 255.0 / 16.0 + 0.01); }
vec4 read(texture2D image, sampler how) { return code(texture(sampler2D(image, how), vec2(0.01))); }
int number = 0, failed = 0;
void check(bool holds) { number++; if (!holds && failed == 0) failed = number; }
void main() {
    // No compiler knows that this is 1.
    float one = 2.0 * opacity;
    check(read(picture, plain) == vec4(0, 1, 4, 0) && read(picture, others[1]) == vec4(0, 1, 6, 0));
    check(read(pictures[1], plain) == vec4(0, 2, 4, 1));
    check(code(texture(both, vec2(0.01))) == vec4(1, 1, 0, 0));
    pixel = vec4(float(failed) / 255.0, 1.0, 0.0, opacity);
}
