// An input attachment, whose red and green count columns and rows, and a texture with no sampler. Every pixel is (0, 1, 0, 0.5), and a wrong one has its check's number as red.
#version 450
#extension GL_EXT_samplerless_texture_functions : require
layout(location = 1) in float opacity;
layout(location = 0) out vec4 pixel;
layout(input_attachment_index = 0, binding = 3) uniform subpassInput below;
layout(binding = 1) uniform texture2D picture;
int number = 0, failed = 0;
void check(bool holds) { number++; if (!holds && failed == 0) failed = number; }
void main() {
    // No compiler knows that this is 1.
    float one = 2.0 * opacity;
    check(round(subpassLoad(below).xy * 255.0) == floor(gl_FragCoord.xy) + vec2(0, 48));
    check(round(texelFetch(picture, ivec2(2, 3), 0).xy * 255.0) == vec2(2, 19) && textureSize(picture, 0) == ivec2(8));
    pixel = vec4(float(failed) / 255.0, 1.0, 0.0, opacity);
}
