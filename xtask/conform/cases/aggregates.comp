// Constants, specialization, structs, arrays and arguments.
#version 460
#extension GL_EXT_null_initializer : require
layout(local_size_x = 1) in;
layout(constant_id = 0) const int COUNT = 3;
layout(constant_id = 1) const bool FLIP = true;
layout(constant_id = 2) const float GAIN = 1.5;
const int TWICE = COUNT * 2;
const int PICKED = FLIP ? COUNT : COUNT % 2;
const ivec2 PAIR = ivec2(COUNT, 7);
struct Tap { vec2 at; float weights[2]; };
const Tap TAPS[2] = Tap[](Tap(vec2(1.0, 2.0), float[](3.0, 4.0)), Tap(vec2(-5.0), float[](6.0, 7.0)));
layout(binding = 0) buffer Io { Tap saved; layout(row_major) mat2x3 turn; int w[]; };
int calls = 0;
int zeros[1000] = {};
void bump(inout int a, inout int b) { a += ++calls; b *= 2; }
int sum(int values[TWICE]) { int all = 0; for (int i = 0; i < TWICE; i++) all += values[i]++; return all; }
float[2] swapped(float pair[2]) { return float[](pair[1], pair[0]); }
void main() {
    int values[TWICE];
    int i = 0;
    do { values[i] = w[i] + PAIR.yx.y; } while (++i < TWICE);
    int second = 1;
    bump(values[0], values[second]);
    bump(calls, w[1]);
    while (i > 0 && (values[--i] & 3) != 1) { if (i == 2) continue; zeros[i] = i; }
    Tap tap = TAPS[w[2] & 1];
    tap.weights = swapped(tap.weights);
    saved = tap;
    turn[1] = vec3(tap.at, GAIN) * mat3(2.0);
    switch (w[3] & 3) { case 0: case 1: i += 10; default: i += 100; break; case 2: return; }
    w[0] = sum(values) + calls + zeros[3] + i + PICKED;
}
