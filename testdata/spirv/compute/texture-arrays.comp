// Arrays of descriptors with uniform and non-uniform indices, next to other bindings.
// set maps[0]: R32Float 2
// set maps[1]: R32Float 2 wrap
// set maps[2]: R32Float 2

#version 460
#extension GL_EXT_nonuniform_qualifier : require

// in maps[0]: 1 2
// in maps[1]: 3 4
// in maps[2]: 5 6
layout(binding = 2) uniform sampler2D maps[3];
// set images[0]: R32Float 2
// set images[1]: R32Float 2
// in images[0]: 7 8
// in images[1]: 9 10
layout(binding = 3) uniform texture2D images[];
// set samplers[0]: wrap
// set samplers[1]:
layout(binding = 4) uniform sampler samplers[2];
// in A: u32 2 0..6*15
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) buffer R { vec4 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    vec2 at = vec2(1.25, 0.5);
    r[i].x = textureLod(maps[a[0]], at, 0.0).x;
    r[i].y = textureLod(maps[nonuniformEXT(a[i] % 3)], at, 0.0).x;
    r[i].z = textureLod(nonuniformEXT(sampler2D(images[a[i] % 2], samplers[a[i] / 3])), at, 0.0).x;
    r[i].w = textureLod(maps[1], at, 0.0).x;
}
