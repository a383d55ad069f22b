// A geometry shader turns points into strips, on two layers.
// set topology: Points
// set layers: 2
// set flip-y:
// set tolerance: 1e-5

#version 460

// stage vert
layout(location = 1) out float size;
void main() {
    size = 0.2 + 0.07 * gl_VertexIndex;
    gl_Position = vec4(0.6 * gl_VertexIndex - 0.63, 0.41 - 0.3 * gl_VertexIndex, 0.0, 1.0);
}

// stage geom
layout(points, invocations = 2) in;
layout(triangle_strip, max_vertices = 4) out;
layout(location = 1) in float size[];
layout(location = 0) out vec2 uv;
void corner(int k) {
    uv = vec2(k & 1, k >> 1);
    gl_Position = gl_in[0].gl_Position + vec4((uv - 0.5) * size[0] * (1 + gl_InvocationID), 0.0, 0.0);
    gl_Layer = gl_InvocationID;
    gl_PrimitiveID = 10 + gl_PrimitiveIDIn;
    EmitVertex();
}
void main() { for (int k = 0; k < 4; k++) corner(k); }

// stage frag
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 target;
void main() { target = vec4(uv, gl_PrimitiveID, gl_Layer + 10 * int(gl_FrontFacing)); }
