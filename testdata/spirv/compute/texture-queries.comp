// Sizes, levels and samples, and texels by their coordinates.
// set map: Rgba32Uint 4 2 1 3

#version 460

// in map: u32 0..999*44
layout(binding = 2) uniform usampler2D map;
// set layers: Rg32Uint 2 3 4
// in layers: u32 0..999*48
layout(binding = 3) uniform usampler2DArray layers;
// set cubes: R32Float 2 2 18
layout(binding = 4) uniform samplerCubeArray cubes;
// set samples: Rgba8Unorm 3 5 1 1 4
layout(binding = 5) uniform sampler2DMS samples;
layout(binding = 0) buffer R { uvec4 r[]; };

layout(local_size_x = 2) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 8 * i;
    r[o++] = uvec4(textureSize(map, int(i)), textureQueryLevels(map), textureSamples(samples));
    r[o++] = textureSize(layers, 0).xyzz; r[o++] = textureSize(cubes, 0).xyzz; r[o++] = textureSize(samples).xyxy;
    r[o++] = texelFetch(map, ivec2(1, 0), int(i)); r[o++] = texelFetchOffset(map, ivec2(i, 1), 0, ivec2(2, -1));
    r[o++] = texelFetch(layers, ivec3(i, 2, 3 - i), 0); r[o++] = uvec4(texelFetch(samples, ivec2(1), int(i)));
}
