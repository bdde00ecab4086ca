// The functions that HLSL has only for floats.
#version 460
layout(local_size_x = 8) in;
layout(binding = 0) writeonly buffer Results { uvec2 results[8][7]; };
layout(binding = 1) readonly buffer Sources { uint zero; };

const double NUMBERS[8] = double[](0.0lf, 0.5lf, 0.99999999999999989lf, 2.5000000000000004lf, 3.0lf, 1e-300lf, 999999.75lf, 1e300lf);

// Compared bit for bit, but for the sign of a zero.
uvec2 bits(double x) { return x == 0.0 ? uvec2(0) : unpackDouble2x32(x); }
uvec2 bits(dvec2 x) { return bits(x.x) * 37u + bits(x.y); }

void main() {
    uint i = gl_LocalInvocationIndex;
    double number = NUMBERS[i + zero / 65536u];
    dvec2 x = dvec2(number, -number), small = clamp(x, -1e6lf, 1e6lf);
    results[i] = uvec2[](
        bits(trunc(x)), bits(floor(x)), bits(ceil(x)), bits(fract(x.x)), bits(step(dvec2(2.5, -3.0), x)),
        bits(mod(trunc(small * 4.0), -8.0lf)), bits(dot(trunc(small.xyx), dvec3(1.0, 4.0, 16777217.0))));
}
