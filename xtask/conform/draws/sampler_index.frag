// A variable index into separate samplers. Every pixel is (0, 1, 0, 0.5), since blue is 16 times the sampler's number.
#version 450
layout(location = 1) in float opacity;
layout(location = 0) out vec4 pixel;
layout(binding = 0) uniform texture2D picture;
layout(binding = 1) uniform sampler samplers[3];
layout(push_constant) uniform Push { float zero, one, two; } push;
void main() {
    float blue = texture(sampler2D(picture, samplers[int(push.two)]), vec2(0.5)).b;
    pixel = vec4(abs(blue - 48.0 / 255.0), 1.0, 0.0, opacity);
}
