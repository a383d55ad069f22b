// Two outputs for one target.
// set dual-source:
// set tolerance: 1e-6

#version 460

// stage vert
layout(location = 0) out vec2 uv;
void main() {
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    gl_Position = vec4(uv * 2.0 - 1.0, 0.5, 1.0);
}

// stage frag
layout(location = 0) in vec2 uv;
layout(location = 0, index = 1) out vec4 factor;
layout(location = 0, index = 0) out vec4 color;
void main() { color = uv.xyxy; factor = vec4(0.5, 0.25, uv.y, 1.0); }
