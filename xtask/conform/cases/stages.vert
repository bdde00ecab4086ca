// Built-in outputs, interface blocks and qualifiers.
#version 460
layout(location = 0) in mat2 turn;
layout(location = 2, component = 1) in vec2 corner;
layout(location = 0) out Varyings { flat int instance; noperspective centroid vec2 at; layout(location = 5) float fades[2]; } next;
invariant gl_Position;
out float gl_ClipDistance[2];
void main() {
    precise vec2 moved = turn * corner + vec2(0.25) * corner;
    gl_Position = vec4(moved, 0.0, 1.0);
    gl_PointSize = 2.0;
    gl_ClipDistance[0] = gl_ClipDistance[1] = 1.0;
    next.instance = gl_InstanceIndex + gl_BaseVertex;
    next.at = moved;
    next.fades = float[](corner.x, corner.y);
}
