// Matrices, arrays, structs and shared locations as inputs and outputs, with draw parameters and clip distances.
#version 460
layout(location = 0) in mat3x2 turn;
layout(location = 3) in vec2 corners[2];
layout(location = 5, component = 2) in float late;
struct Pair { vec3 first; mat2 second; };
layout(location = 0) out Pair pair;
layout(location = 3) out Block { flat ivec2 draw; noperspective float shades[2]; } block;
layout(location = 6, component = 1) out float middle;
layout(location = 6, component = 2) out vec2 upper;
layout(binding = 0, row_major) uniform Scene { mat3x4 models[2]; mat2 small; };
invariant gl_Position;
void main() {
    pair = Pair(vec3(turn[gl_VertexIndex % 3], late), small);
    block.draw = ivec2(gl_BaseVertex + gl_DrawID, gl_InstanceIndex - gl_BaseInstance);
    block.shades = float[](corners[gl_VertexIndex & 1].x, models[1][2].y);
    middle = late;
    upper = models[gl_VertexIndex & 1][gl_VertexIndex % 3].zw;
    gl_Position = models[0] * pair.first;
    gl_PointSize = 1.0;
    gl_ClipDistance[1] = late;
    gl_ClipDistance[0] = 1.0;
}
