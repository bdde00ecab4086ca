// Constants fill group-shared variables that are no plain arrays, and a loop exchanges with a value from a vector.
#version 460
struct Pair { uint both[2]; uint single; };
layout(binding = 0) writeonly buffer Results { uvec4 results[4]; };
layout(binding = 1) readonly buffer Sources { uvec4 given; };
shared uvec3 vector;
shared mat2 matrix;
shared Pair pair, pairs[2];
shared uint word;

void main() {
    uint i = given.x & 1u;
    vector = uvec3(1, 2, 3);
    matrix = mat2(4, 5, 6, 7);
    pair.both[0] = 8u;
    pair.both[1] = 9u;
    pairs[0].single = 10u;
    pairs[1].single = 11u;
    vector[i] = given.y;
    matrix[i].x = 12.0;
    results[0] = uvec4(vector, pair.both[i] * 31u + pairs[i].single);
    results[1] = uvec4(matrix);

    uvec4 limits = uvec4(given.y, ~0u, given.z, ~0u);
    word = limits[given.w & 3u];
    uint guess = 0u;
    for (;;) {
        uint old = atomicCompSwap(word, guess, uint(min(int(guess), int(limits.z))));
        if (old == guess) break;
        guess = old;
    }
    results[2] = uvec4(word, guess, 0, 0);
}
