// Clip and cull distances, which the fragment shader reads too.
// set tolerance: 1e-5
// set vertices: 3 2

#version 460

// stage vert
out float gl_ClipDistance[5];
out float gl_CullDistance[1];
void main() {
    vec2 uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    for (int k = 0; k < 4; k++) gl_ClipDistance[k] = k + 0.3 - uv.x * (k == 2 ? 3.1 : 0.1);
    gl_ClipDistance[4] = uv.y - 0.2;
    gl_CullDistance[0] = 0.5 - gl_InstanceIndex;
    gl_Position = vec4(uv * 2.0 - 1.0 - 0.25 * gl_InstanceIndex, 0.0, 1.0);
}

// stage frag
in float gl_ClipDistance[5];
layout(location = 0) out vec4 target;
void main() { target = vec4(gl_ClipDistance[0], gl_ClipDistance[2], gl_ClipDistance[4], 1.0); }
