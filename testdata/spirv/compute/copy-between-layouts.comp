// One struct goes from std140 to std430 through a variable, as SPIR-V 1.4's `OpCopyLogical`.
// set glslang: --target-env spirv1.4

#version 460

struct Item { float list[3]; vec2 uv; bvec2 flags; mat2 m; };
// in u: 0..3*96
layout(binding = 4) uniform U { Item items[4]; } u;
layout(binding = 0) buffer R { Item r[]; };

layout(local_size_x = 4) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    Item all[4] = u.items;
    r[i] = all[3 - i];
}
