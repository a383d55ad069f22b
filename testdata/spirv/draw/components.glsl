// Variables that share a location, and an input with fewer components than its output.
// set tolerance: 1e-5

#version 460

// stage vert
layout(location = 0, component = 2) out vec2 back;
layout(location = 0, component = 0) out float front;
layout(location = 2) out vec4 whole;
void main() {
    vec2 uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    back = uv + 1.0; front = uv.x * 5.0; whole = uv.yxyx * vec4(2.0, 3.0, 4.0, 5.0);
    gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
}

// stage frag
layout(location = 0, component = 0) in float front;
layout(location = 0, component = 2) in vec2 back;
layout(location = 2) in vec2 part;
layout(location = 0) out vec4 target;
void main() { target = vec4(back, front, part.x + 10.0 * part.y); }
