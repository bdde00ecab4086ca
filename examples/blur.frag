#version 450

// A blur along one direction, which leaves out the taps that fall outside the image.

layout(set = 0, binding = 0) uniform sampler2D image;

layout(push_constant) uniform Blur {
    vec2 stride;
    int radius;
} blur;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    vec4 sum = vec4(0.0);
    float taps = 0.0;
    for (int i = -blur.radius; i <= blur.radius; i++) {
        vec2 at = uv + blur.stride * float(i);
        if (min(at.x, at.y) >= 0.0 && max(at.x, at.y) <= 1.0) {
            sum += textureLod(image, at, 0.0);
            taps += 1.0;
        }
    }
    color = sum / taps;
}
