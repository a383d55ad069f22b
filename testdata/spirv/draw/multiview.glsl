// Each of three views gets its own picture.
// set layers: 3 multiview
// set size: 8 8

#version 460
#extension GL_EXT_multiview : require

// stage vert
layout(location = 0) flat out int view;
void main() {
    view = gl_ViewIndex * 10;
    gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 1.1 - 0.4 * gl_ViewIndex, 0.0, 1.0);
}

// stage frag
layout(location = 0) flat in int view;
layout(location = 0) out vec4 target;
void main() { target = vec4(view, gl_ViewIndex, 0.0, 1.0); }
