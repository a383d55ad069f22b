// The first vertex and instance, from the system values of shader model 6.8.
// set first: 6 2 system-values
// set target0: Rgba32Sint

#version 460

// stage vert
layout(location = 0) flat out ivec4 ids;
void main() {
    ids = ivec4(gl_VertexIndex, gl_InstanceIndex, gl_BaseVertex, gl_BaseInstance);
    gl_Position = vec4(vec2(gl_VertexIndex == 7, gl_VertexIndex == 8) * 0.9, 0.0, 1.0);
}

// stage frag
layout(location = 0) flat in ivec4 ids;
layout(location = 0) out ivec4 target;
void main() { target = ids; }
