// Inputs at the centroid, at a sample and at an offset, and a quad's other pixels.
// set tolerance: 1e-5
// set target0: Rgba32Float
// set target1: Rgba32Float

#version 460
#extension GL_KHR_shader_subgroup_quad : require

// stage vert
layout(location = 0) out vec2 uv;
void main() {
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    gl_Position = vec4(uv * 2.0 - 1.0, 0.5, 1.0);
}

// stage frag
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 first;
layout(location = 1) out vec4 second;
void main() {
    first = vec4(interpolateAtCentroid(uv), interpolateAtOffset(uv, vec2(0.25, -0.375)));
    second = vec4(interpolateAtSample(uv, 0), interpolateAtOffset(uv.y, vec2(-0.5, 0.125)), subgroupQuadSwapDiagonal(uv.x));
}
