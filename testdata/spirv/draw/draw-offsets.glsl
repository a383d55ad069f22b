// The first vertex and instance, from the runtime constants.
// set first: 3 5
// set vertices: 3 2
// set target0: Rgba32Sint

#version 460

// stage vert
layout(location = 0) flat out ivec4 ids;
void main() {
    ids = ivec4(gl_VertexIndex, gl_InstanceIndex, gl_BaseVertex, gl_BaseInstance + 100 * gl_DrawID);
    gl_Position = vec4(vec2(gl_VertexIndex == 4, gl_VertexIndex == 5) * 0.9 - float(gl_InstanceIndex == 6), 0.0, 1.0);
}

// stage frag
layout(location = 0) flat in ivec4 ids;
layout(location = 0) out ivec4 target;
void main() { target = ids; }
