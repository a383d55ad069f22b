// Loading from and storing to images of several formats and shapes.
// set colors: Rgba8Unorm 4 2

#version 460

// in colors: u8 0..256*32
layout(binding = 2, rgba8) uniform image2D colors;
// set volume: R32Sint 2 2 2
// in volume: i32 -99..99*8
layout(binding = 3, r32i) readonly uniform iimage3D volume;
// set layers: Rg32Float 2 2 2
layout(binding = 4) writeonly uniform image2DArray layers;
// set cube: Rgba16Float 2 2 6
layout(binding = 5, rgba16f) writeonly uniform imageCube cube;
// set line: Rgba8Uint 8
layout(binding = 6, rgba8ui) uniform uimage1D line;
layout(binding = 0) buffer R { ivec4 r[]; };

layout(local_size_x = 8) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 3 * i;
    ivec3 at = ivec3(i % 2, i / 2 % 2, i / 4);
    imageStore(colors, ivec2(i % 4, i / 4), imageLoad(colors, ivec2(i % 4, i / 4)).wzyx);
    imageStore(layers, at, vec4(i, -1.5, 0.0, 0.0)); imageStore(cube, at + ivec3(0, 0, 3), vec4(i) / 4.0);
    imageStore(line, int(i), uvec4(i, 2, 3, 255 - i));
    r[o++] = imageLoad(volume, at.zyx); r[o++] = ivec4(imageSize(volume), imageSize(line)); r[o++] = ivec4(imageSize(cube), imageSize(layers).zx);
}
