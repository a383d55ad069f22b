// With early tests, a pixel that fails stores nothing.
// set depth: Less 0.5
// set tolerance: 1e-6

#version 460

// stage vert
void main() {
    vec2 uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    gl_Position = vec4(uv * 2.0 - 1.0, uv.x * 0.4 + 0.3, 1.0);
}

// stage frag
layout(early_fragment_tests) in;
layout(binding = 0) buffer Marks { float marks[]; };
layout(location = 0) out vec4 target;
void main() {
    marks[int(gl_FragCoord.x) + 16 * int(gl_FragCoord.y)] = 1.0;
    target = vec4(1.0);
}
