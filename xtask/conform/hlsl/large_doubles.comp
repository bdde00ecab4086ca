// The words end as 11, 221122, 332233, 443344, 11, 221122, 443344, 111111.
// They are stated since lavapipe gets the original wrong: it rounds a double's ties toward zero, and does not truncate a
// large one. It does the latter to the translation too.
#version 460
layout(local_size_x = 8) in;
layout(binding = 0) writeonly buffer Results { int words[8]; };
layout(binding = 1) readonly buffer Sources { float indices[8]; };

const double BASES[8] = double[](
    0.0lf, 0.0lf, 0.0lf, 67108860.0lf, 4294967296.0lf, 2251799813685248.0lf, 4503599627370492.0lf, 4503599627370496.0lf);
const double STEPS[8] = double[](0.49999999999999994lf, 1.5lf, 2.5000000000000004lf, 3.75lf, 0.5lf, 1.5lf, 3.5lf, 1.0lf);

void main() {
    uint i = uint(indices[gl_LocalInvocationIndex]);
    double x = BASES[i] + STEPS[i];
    double wholes[6] = double[](roundEven(x), -roundEven(-x), floor(x), -trunc(-x), ceil(x), -floor(-x));
    int digits = 0;
    for (int k = 0; k < 6; k++) digits = 10 * digits + int(wholes[k] - BASES[i]);
    words[i] = digits;
}
