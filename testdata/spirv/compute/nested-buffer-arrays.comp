// Arrays of arrays of structs with arrays, in each kind of block.

#version 460

struct Cell { vec3 corners[2][3]; mat2x3 m[2]; float weight; };
// in u: 1..999*264
layout(binding = 2) uniform U { Cell cells[2][3]; } u;
layout(binding = 3) buffer R { uint count; Cell rows[][2]; };

layout(local_size_x = 6) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    Cell cell = u.cells[i % 2][i / 2];
    rows[i / 2][1 - i % 2] = cell;
    rows[i / 2][1 - i % 2].corners[i % 2] = u.cells[1][i % 3].corners[1 - i % 2];
    rows[i / 2][1 - i % 2].m[i % 2][i / 3][i % 3] = u.cells[0][2].m[1][i % 2][i / 2];
    if (i == 0) count = rows.length();
}
