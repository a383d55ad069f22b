// Implicit levels, biases, projections and the query of a level.
// set tolerance: 1e-5
// set target0: Rgba32Float
// set target1: Rgba32Float
// set map: R32Float 16 16 1 5 linear wrap
// in map: 0.0..1.0*341
// set depths: D32Float 4 4 Less
// in depths: 0.0..1.0*16

#version 460

// stage vert
layout(location = 0) out vec2 uv;
void main() {
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    gl_Position = vec4(uv * 2.0 - 1.0, 0.5, 1.0);
}

// stage frag
layout(binding = 0) uniform sampler2D map;
layout(binding = 1) uniform sampler2DShadow depths;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 targets[2];
void main() {
    targets[0] = vec4(texture(map, uv * 2.0).x, texture(map, uv, 1.5).x, textureProj(map, vec3(uv, 0.25)).x, textureOffset(map, uv, ivec2(3, -2)).x);
    targets[1] = vec4(textureQueryLod(map, uv * 64.0), texture(depths, vec3(uv, 0.4)), textureProj(depths, vec4(uv, 0.9, 2.0)));
}
