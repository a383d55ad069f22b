// Explicit levels, gradients and offsets through combined samplers.
// set tolerance: 1e-2
// set smooth_map: Rgba32Float 4 4 1 3 linear wrap

#version 460

// in smooth_map: 0.0..1.0*84
layout(binding = 3) uniform sampler2D smooth_map;
// set keys: Rgba32Sint 4 4
// in keys: i32 -99..99*64
layout(binding = 4) uniform isampler2D keys;
// in A: -0.47..1.53*32
layout(binding = 0) readonly buffer A { vec2 a[]; };
layout(binding = 1) buffer R { vec4 r[]; };
vec4 read(sampler2D map, vec2 at) { return textureLod(map, at, 1.0); }

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 7 * i;
    vec2 at = a[i];
    r[o++] = textureLod(smooth_map, at, 0.0); r[o++] = read(smooth_map, at); r[o++] = textureLod(smooth_map, at, 1.5);
    r[o++] = textureLodOffset(smooth_map, at, 0.0, ivec2(1, -2)); r[o++] = textureProjLod(smooth_map, vec3(at, 2.0), 0.0);
    r[o++] = textureGrad(smooth_map, at, vec2(0.5, 0.0), vec2(0.0, 0.5)); r[o++] = vec4(textureLod(keys, at, 0.0));
}
