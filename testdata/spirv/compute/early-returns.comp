// Returns from nested loops, in a function and in the entry point.

#version 460

// in A: i32 0..10*64
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) buffer R { ivec2 r[]; };
ivec2 find(int sum) {
    for (int x = 0; x < 4; x++)
        for (int y = 0; y < 4; y++)
            if (a[x] + a[8 + y] == sum) return ivec2(x, y);
    return ivec2(-1);
}

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    r[i] = find(int(i));
    for (int k = 0; k < 3; k++) { if (a[3 * i + k] > 6) return; r[i].x += 10; }
    r[i].y += 100;
}
