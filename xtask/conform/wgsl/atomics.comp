// Atomics on members, lanes and workgroup memory, whose structs are also copied whole.
#version 450
layout(local_size_x = 4) in;
struct Tally { float weight; uint count; ivec2 range; };
layout(binding = 0) buffer Tallies { Tally all; Tally each[]; };
shared Tally local;
shared uint flags[2];
void main() {
    uint group = gl_WorkGroupID.x + 3 * gl_WorkGroupID.y, id = gl_LocalInvocationIndex;
    if (id == 0) {
        local = each[group];
        flags = uint[](0, 0);
    }
    memoryBarrierShared();
    barrier();
    atomicAdd(local.count, id);
    atomicMin(local.range.x, -int(id));
    atomicMax(local.range[1], int(id) * 3);
    atomicOr(flags[id & 1], 1u << id);
    barrier();
    if (id == 0) {
        local.count += atomicCompSwap(flags[0], 5, 9) + 16 * atomicCompSwap(flags[1], 5, 9) + 256 * flags[0];
        each[group] = local;
    }
    atomicAdd(all.count, 2);
    atomicXor(all.range.y, int(id + group));
}
