// Every pixel is (0, 1, 0, 0.5).
#version 450
struct Paint { vec3 color; float spare; };
layout(location = 1) in float opacity;
layout(location = 4) in vec2 pairs[2];
layout(location = 6) in Paint paint;
layout(location = 0) out vec4 pixel;
layout(binding = 1) uniform Scene { vec2 steps; } scene;
layout(push_constant) uniform Push { vec4 steps; } push;
void main() {
    Paint whole = paint;
    pixel = vec4(whole.color * scene.steps.y + pairs[1].x, opacity * push.steps.y);
}
