// Blocks with layouts that OpenGL has no words for. Word i of each is the float i. Every pixel is (0, 1, 0, 0.5), and a wrong one has its check's number as red.
#version 450
#extension GL_EXT_scalar_block_layout : require
layout(location = 1) in float opacity;
layout(location = 0) out vec4 pixel;
struct Light { vec3 color; float range[2]; };
layout(set = 1, binding = 2, scalar) uniform Tight { float first; Light lights[2]; layout(row_major) mat3 turn; } tight;
layout(binding = 2) uniform Gaps { layout(offset = 8) float late; layout(offset = 100) float later; vec2 last[2]; };
layout(push_constant) uniform Push { layout(offset = 16) vec2 pair; layout(row_major) mat2 turn; Light lights[2]; } push;
int number = 0, failed = 0;
void check(bool holds) { number++; if (!holds && failed == 0) failed = number; }
void main() {
    // No compiler knows that this is 1.
    float one = 2.0 * opacity;
    int i = int(one + 0.5);
    check(tight.lights[i].color == vec3(6, 7, 8) && tight.lights[i].range[i] == 10.0);
    check(tight.turn[i] == vec3(12, 15, 18) && tight.turn[2][i] == 16.0);
    check(late == 2.0 && later == 25.0 && last[i] == vec2(32, 33));
    check(push.pair == vec2(4, 5) && push.turn[1] == vec2(7, 9));
    check(push.lights[1].color == vec3(20, 21, 22) && push.lights[1].range[1] == 24.0);
    pixel = vec4(float(failed) / 255.0, 1.0, 0.0, opacity);
}
