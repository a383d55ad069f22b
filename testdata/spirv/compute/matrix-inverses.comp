// Determinants and inverses of each size.
// set tolerance: 1e-4

#version 460

// in A: -1.0..1.0*128
layout(binding = 0) readonly buffer A { mat4 a[]; };
layout(binding = 1) buffer R { mat4 r[]; };

layout(local_size_x = 8) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 4 * i;
    mat4 m = a[i] + mat4(4.0);
    r[o++] = inverse(m); r[o++] = mat4(inverse(mat3(m))); r[o++] = mat4(inverse(mat2(m)));
    r[o++] = mat4(vec4(determinant(m), determinant(mat3(m)), determinant(mat2(m)), 0.0), m[1], m[2], m[3]);
}
