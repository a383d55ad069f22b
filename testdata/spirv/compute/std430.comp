// Whole structs in storage buffers, whose padding stays as it is.

#version 460

struct Inner { vec3 direction; float list[3]; vec2 uv; };
struct Outer { uint key; Inner inner[2]; mat3 m; bool flag; };
// in Items: 1..999*160
layout(binding = 3) readonly buffer Items { Outer items[]; };
layout(binding = 0) buffer R { Outer r[]; };

layout(local_size_x = 4) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    Outer item = items[3 - i];
    item.inner[i % 2].list[i % 3] = -1.0;
    item.flag = i > 1;
    r[i] = item;
    r[i].m[i % 3].y = -2.0;
}
