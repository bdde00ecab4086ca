// Buffers whose parts need packing, padding or transposing, read and written whole and by a variable index.
#version 460
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 1) in;
struct Light { vec3 position; float power; vec2 size; };
struct Lamp { Light Light; Light spare; };
layout(binding = 0, std430) buffer Out {
    vec3 point;
    float after;
    mat3 turn;
    layout(row_major) mat2x3 rows;
    Lamp lamp;
    vec3 points[];
} result;
layout(binding = 1, std140) uniform In {
    float weights[3];
    mat2 small;
    layout(row_major) mat4x2 wide;
    layout(row_major) mat2x3 rows;
    Lamp lamps[2];
    uint pick;
} given;
layout(binding = 2, scalar) buffer Tight { float first; mat3 turn; vec4 colors[2]; } tight;

void main() {
    if (gl_WorkGroupID != uvec3(0)) return;
    uint i = given.pick & 1u;
    result.point = given.rows[i] * given.weights[i + 1u];
    result.turn = tight.turn * 2.0;
    result.rows = given.rows;
    result.rows[i] = vec3(given.wide * tight.colors[i], given.small[i].y);
    result.lamp = given.lamps[i];
    result.points[i] = vec3(result.points.length(), given.wide[i + 2u]);
    tight.turn[i][i + 1u] = given.rows[i][i];
    tight.colors[1u - i].zx += given.small * vec2(1.0, 2.0);
}
