// Streams, instances, clip distances and a block of inputs.
#version 460
layout(lines_adjacency, invocations = 2) in;
layout(points, max_vertices = 4) out;
in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; } gl_in[];
layout(location = 0) in Corner { flat int id; vec2 uv[2]; } corners[];
layout(location = 0, stream = 0) out vec2 first;
layout(location = 1, stream = 1) out float second;
void main() {
    gl_Position = gl_in[gl_InvocationID].gl_Position;
    gl_Layer = corners[3].id + gl_PrimitiveIDIn;
    first = corners[gl_InvocationID].uv[1];
    EmitStreamVertex(0);
    second = gl_in[1].gl_ClipDistance[1];
    EmitStreamVertex(1);
    EndStreamPrimitive(1);
}
