#version 460
// Interpolating at a chosen place. The offsets are whole sixteenths of a pixel, which are all that Direct3D has.
layout(location = 0) in vec4 smoothed;
layout(location = 1) noperspective in vec2 pairs[3];
layout(location = 4) flat in int which;
layout(location = 0) out vec4 color;

void main() {
    color = interpolateAtOffset(smoothed, vec2(-0.125, 0.0625)) + interpolateAtCentroid(smoothed) * 2.0;
    color.xy += interpolateAtOffset(pairs[which & 1], vec2((which & 15) - 8, 7) / 16.0);
    color.z += interpolateAtSample(pairs[2], 0).y;
}
