// Whole arrays of samplers and images go through functions.
// set maps[0]: R32Float 2
// set maps[1]: R32Float 2 wrap

#version 460

// in maps[0]: 1 2
// in maps[1]: 3 4
layout(binding = 2) uniform sampler2D maps[2];
// set first: R32Float 4
layout(binding = 5) writeonly uniform image2D first;
// set second: R32Float 4
layout(binding = 6) writeonly uniform image2D second;
// in A: i32 1 0
layout(binding = 0) readonly buffer A { int a[]; };
float read(sampler2D map) { return textureLod(map, vec2(1.25), 0.0).x; }
float pick(sampler2D all[2], int index) { return read(all[index]); }
void put(writeonly image2D image, uint at, float x) { imageStore(image, ivec2(at, 0), vec4(x)); }

layout(local_size_x = 4) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i % 2 == 0) put(first, i, pick(maps, a[0])); else put(second, i, pick(maps, a[1]) + read(maps[1]));
}
