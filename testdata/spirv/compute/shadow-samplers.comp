// Depth comparisons, at a level and gathered.
// set depths: D32Float 4 4 1 2 Less

#version 460

// in depths: 0.0..1.0*20
layout(binding = 3) uniform sampler2DShadow depths;
// set layers: D32Float 2 2 2 GreaterEqual
// in layers: 0.0..1.0*8
layout(binding = 4) uniform sampler2DArrayShadow layers;
// in A: 0.011..0.987*64
layout(binding = 0) readonly buffer A { vec4 a[]; };
layout(binding = 1) buffer R { vec4 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 3 * i;
    vec3 at = a[i].xyz;
    r[o++] = vec4(textureLod(depths, at, 0.0), textureLod(depths, at, 1.0), textureProjLod(depths, vec4(at, 2.0), 0.0), textureLodOffset(depths, at, 0.0, ivec2(1)));
    r[o++] = textureGather(depths, at.xy, at.z); r[o++] = textureGather(layers, vec3(at.xy, i % 2), at.z);
}
