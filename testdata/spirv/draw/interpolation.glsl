// Each interpolation, on a triangle with perspective.
// set tolerance: 1e-5
// set target0: Rgba32Float
// set target1: Rgba32Float

#version 460

// stage vert
layout(location = 3) out vec2 perspective;
layout(location = 0) noperspective out float linear;
layout(location = 5) flat out ivec2 constant;
layout(location = 1) centroid out float inside;
void main() {
    vec2 uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    perspective = uv; linear = uv.x + 2.0 * uv.y; constant = ivec2(gl_VertexIndex + 7, -3); inside = uv.y;
    gl_Position = vec4(uv * 2.3 - 0.9, 0.25 + uv.x / 2.0, 1.0) * (1.0 + gl_VertexIndex);
}

// stage frag
layout(location = 5) flat in ivec2 constant;
layout(location = 1) centroid in float inside;
layout(location = 0) noperspective in float linear;
layout(location = 3) in vec2 perspective;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 position;
void main() {
    color = vec4(perspective, linear + inside, constant.x * constant.y);
    position = gl_FragCoord;
}
