// With the flip, Direct3D gives Vulkan's picture, facing and derivatives.
// set tolerance: 1e-5
// set flip-y:
// set vertices: 6

#version 460

// stage vert
const vec2 corners[6] = { { -0.9, -0.9 }, { 0.7, -0.8 }, { -0.8, 0.1 }, { 0.9, 0.9 }, { 0.8, -0.3 }, { 0.1, 0.8 } };
layout(location = 0) out vec2 uv;
void main() {
    uv = corners[gl_VertexIndex];
    gl_Position = vec4(uv, 0.0, 1.0);
    gl_Position.y *= 0.9;
}

// stage frag
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 target;
void main() { target = vec4(uv.y, dFdy(uv.y), gl_FragCoord.y, gl_FrontFacing); }
