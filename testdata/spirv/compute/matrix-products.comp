// Products of matrices that are not square.

#version 460

// in A: 1..9*128
layout(binding = 0) readonly buffer A { vec4 a[]; };
layout(binding = 1) buffer R { vec4 r[]; };

layout(local_size_x = 8) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 12 * i;
    mat3x4 m = mat3x4(a[i], a[i + 8], a[i + 16]);
    mat2x3 n = mat2x3(a[i + 24].xyz, a[i].wzy);
    mat2x4 p = m * n;
    r[o++] = p[0]; r[o++] = p[1]; r[o++] = m * n[1]; r[o++] = (a[i + 24] * m).xyzz;
    mat4x3 t = transpose(m);
    r[o++] = vec4(t[i % 4], t[3][i % 3]); r[o++] = (m * 2.0)[i % 3]; r[o++] = outerProduct(a[i], n[0])[2];
    r[o++] = matrixCompMult(m, m)[1]; r[o++] = (m + m - mat3x4(3.0))[2]; r[o++] = mat4(mat2(n))[i % 4];
}
