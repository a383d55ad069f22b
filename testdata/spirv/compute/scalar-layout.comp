// Vectors that straddle rows, in uniform and storage blocks.

#version 460
#extension GL_EXT_scalar_block_layout : require

struct Item { float a; vec3 b; vec3 c; mat3 m; };
// in u: 1..999*80
layout(binding = 0, scalar) uniform U { float first; vec3 list[4]; vec4 across; Item items[3]; } u;
layout(binding = 1, scalar) buffer R { float head; Item r[]; };

layout(local_size_x = 3) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    r[i] = u.items[2 - i];
    r[i].b += u.list[i + 1];
    r[i].m[i] += u.across.yzw + u.first;
}
