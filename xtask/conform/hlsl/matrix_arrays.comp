// Whole arrays of matrices, of either order, move between a constant buffer's struct and other values.
#version 460
struct Bones { mat2x4 columns[2]; float weight; };
struct Skin { Bones bones[2]; mat3 single; };
layout(binding = 0) writeonly buffer Results { mat2x4 results[6]; };
layout(binding = 1) uniform Constants { Skin skin; layout(row_major) Skin transposed; mat2x4 bare[2][2]; };

void main() {
    Skin first = skin, second = transposed;
    mat2x4 copy[2] = first.bones[1].columns;
    first.bones[1].columns = bare[1];
    results = mat2x4[](copy[0], copy[1], first.bones[0].columns[1], first.bones[1].columns[0], second.bones[1].columns[1],
                       mat2x4(first.single));
}
