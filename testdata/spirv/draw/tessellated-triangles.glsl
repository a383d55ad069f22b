// Two triangular patches with levels of their own, values for each patch, and the facing.
// set topology: Patches 3
// set vertices: 6
// set tolerance: 1e-4
// set flip-y:

#version 460

// stage vert
const vec2 corners[6] = { { -0.9, -0.9 }, { 0.7, -0.8 }, { -0.8, 0.6 }, { 0.9, 0.9 }, { 0.8, -0.6 }, { -0.5, 0.8 } };
layout(location = 0) out float height;
void main() { height = gl_VertexIndex; gl_Position = vec4(corners[gl_VertexIndex], 0.0, 1.0); }

// stage tesc
layout(vertices = 3) out;
layout(location = 0) in float heights[];
layout(location = 0) out vec2 values[];
layout(location = 1) patch out float mean;
void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    values[gl_InvocationID] = vec2(heights[gl_InvocationID], heights[(gl_InvocationID + 1) % 3]);
    gl_TessLevelOuter[gl_InvocationID] = 1.0 + gl_InvocationID + gl_PrimitiveID;
    if (gl_InvocationID == 0) { gl_TessLevelInner[0] = 3.0; mean = heights[0] + heights[2] + gl_PatchVerticesIn; }
}

// stage tese
layout(triangles, equal_spacing, cw) in;
layout(location = 0) in vec2 values[];
layout(location = 1) patch in float mean;
layout(location = 0) out vec3 color;
void main() {
    vec3 at = gl_TessCoord;
    color = vec3(mat3x2(values[0], values[1], values[2]) * (at * at), mean + gl_TessLevelOuter[1] + 100 * gl_PrimitiveID);
    gl_Position = at.x * gl_in[0].gl_Position + at.y * gl_in[1].gl_Position + at.z * gl_in[2].gl_Position;
}

// stage frag
layout(location = 0) in vec3 color;
layout(location = 0) out vec4 target;
void main() { target = vec4(color, gl_FrontFacing); }
