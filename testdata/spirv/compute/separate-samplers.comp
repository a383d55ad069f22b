// One texture with two samplers, passed to a function.
// set tolerance: 1e-2
// set map: Rgba8Unorm 4 2

#version 460
#extension GL_EXT_samplerless_texture_functions : require

// in map: u8 0..256*32
layout(binding = 3) uniform texture2D map;
// set blend: linear
layout(binding = 4) uniform sampler blend;
// set tile: wrap
layout(binding = 5) uniform sampler tile;
// in A: -0.47..1.53*32
layout(binding = 0) readonly buffer A { vec2 a[]; };
layout(binding = 1) buffer R { vec4 r[]; };
vec4 read(texture2D image, sampler how, vec2 at) { return textureLod(sampler2D(image, how), at, 0.0); }

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 3 * i;
    r[o++] = read(map, blend, a[i]); r[o++] = read(map, tile, a[i]); r[o++] = texelFetch(map, ivec2(i % 4, i / 8), 0);
}
