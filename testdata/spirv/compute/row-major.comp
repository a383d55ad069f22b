// Row-major matrices, read and written whole, by column and by element.

#version 460

struct Pair { mat2x3 first; mat4x2 second[2]; };
// in u: 1..999*64
layout(binding = 2, row_major) uniform U { mat3x4 m; Pair pair; layout(column_major) mat3x4 plain; } u;
layout(binding = 1, row_major) buffer R { Pair pairs[3]; mat3x4 r[]; };
layout(binding = 0) buffer Columns { vec4 columns[]; };

layout(local_size_x = 3) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    r[i] = u.m + u.plain;
    r[i][i] = u.pair.second[i % 2][i + 1].xyxy;
    r[i][(i + 1) % 3][i + 1] = u.m[i][2 - i];
    pairs[i] = u.pair;
    pairs[i].second[1][i] = u.pair.first[i % 2].yz;
    columns[i] = r[i][2 - i];
}
