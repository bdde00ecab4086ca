// Operations on whole cooperative matrices, and floats that are not IEEE 754.
#version 460
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_NV_cooperative_matrix2 : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_bfloat16 : require
#extension GL_EXT_float_e4m3 : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint16_t bits; uint8_t small; int8_t bytes[256]; int sums[256]; float floats[]; };
float larger(const in float a, const in float b) { return max(a, b); }
void main() {
    coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> whole, rows;
    coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB> turned;
    coopMatLoad(whole, floats, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
    coopMatReduceNV(rows, -whole * 2.0, gl_CooperativeMatrixReduceRowNV, larger);
    coopMatTransposeNV(turned, rows);
    turned += coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB>(whole);
    for (int i = 0; i < turned.length(); i++) turned[i] += 1.0;
    tensorLayoutNV<1, gl_CooperativeMatrixClampModeConstantNV> shape = createTensorLayoutNV(1, gl_CooperativeMatrixClampModeConstantNV);
    coopMatStoreTensorNV(turned, floats, 4, setTensorLayoutClampValueNV(shape, 7), setTensorViewClipNV(createTensorViewNV(1), 0, 1, 2, 3));
    coopmat<int8_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> a;
    coopMatLoad(a, bytes, 0, 16, gl_CooperativeMatrixLayoutColumnMajor);
    coopMatStore(coopMatMulAdd(a, coopmat<uint8_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB>(3), coopmat<int, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>(1), gl_MatrixOperandsSaturatingAccumulation), sums, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
    floats[0] = float(uintBitsToBFloat16EXT(bits)) + float(uintBitsToFloate4m3EXT(small));
    bits = bfloat16BitsToUintEXT(bits > 3 ? bfloat16_t(floats[1]) : bfloat16_t(1.5));
    small = floate4m3BitsToUintEXT(floate4m3_t(floats[2]));
}
