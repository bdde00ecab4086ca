// Barriers in functions, under conditions that come from the workgroup's id by way of parameters and results.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Words { uint words[]; };
layout(binding = 1) readonly buffer Counts { uint counts[]; };
shared uint ring[4];
uint twice(uint x) { return 2 * x; }
void rounds(out uint count, out uint id) {
    count = twice(gl_WorkGroupID.x) + (counts[gl_WorkGroupID.y] & 1) + gl_NumWorkGroups.z;
    id = twice(gl_LocalInvocationID.x) / 2;
}
void rotate(uint id, uint count) {
    for (uint i = 0; i < count; i++) {
        barrier();
        uint next = ring[(id + 1) % 4];
        barrier();
        for (uint j = 0; j < 4; j++) {
            if (j > id) break;
            next += j;
        }
        ring[id] = next;
    }
}
void main() {
    uint count, id;
    rounds(count, id);
    ring[id] = id;
    rotate(id, count);
    words[gl_GlobalInvocationID.x + 12 * gl_WorkGroupID.y] = ring[id];
}
