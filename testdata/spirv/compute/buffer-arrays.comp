// Arrays of uniform buffers, storage buffers and images.

#version 460
#extension GL_EXT_nonuniform_qualifier : require

// in tints[0]: 1..99*4
// in tints[1]: 1..99*4
layout(binding = 0) uniform Tint { vec4 value; } tints[2];
// in lists[0]: u32 0 1..99*8
// in lists[1]: u32 0 1..99*9
// in lists[2]: u32 0 1..99*10
layout(binding = 1) buffer List { uint count; uint items[]; } lists[];
// set images[0]: R32Float 8
// set images[1]: R32Float 8
layout(binding = 2, r32f) uniform image2D images[2];

layout(local_size_x = 8) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    atomicAdd(lists[nonuniformEXT(i % 3)].count, lists[1].items.length());
    lists[nonuniformEXT(i % 3)].items[i] += 1000;
    imageStore(images[nonuniformEXT(i % 2)], ivec2(i, 0), tints[nonuniformEXT(i / 4)].value.yyyy + tints[1].value.x);
}
