// Sampling textures of one and three dimensions, arrays and cubes.
// set line: R32Float 4

#version 460

// in line: 0..99*4
layout(binding = 2) uniform sampler1D line;
// set lines: R32Float 4 1 3
// in lines: 0..99*12
layout(binding = 3) uniform sampler1DArray lines;
// set layers: R32Float 2 2 3
// in layers: 0..99*12
layout(binding = 4) uniform sampler2DArray layers;
// set volume: R32Float 2 2 3
// in volume: 0..99*12
layout(binding = 5) uniform sampler3D volume;
// set cube: R32Float 2 2 6
// in cube: 0..99*24
layout(binding = 6) uniform samplerCube cube;
// set cubes: R32Float 2 2 12
// in cubes: 0..99*48
layout(binding = 7) uniform samplerCubeArray cubes;
// in A: 0.011..0.987*64
layout(binding = 0) readonly buffer A { vec4 a[]; };
layout(binding = 1) buffer R { float r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 6 * i;
    vec3 at = a[i].xyz;
    r[o++] = textureLod(line, at.x, 0.0).x; r[o++] = textureLod(lines, vec2(at.x, at.y * 3.0), 0.0).x;
    r[o++] = textureLod(layers, vec3(at.xy, at.z * 3.0), 0.0).x; r[o++] = textureLod(volume, at, 0.0).x;
    r[o++] = textureLod(cube, at - 0.5, 0.0).x; r[o++] = textureLod(cubes, vec4(at - 0.5, i % 2), 0.0).x;
}
