#version 450
layout(vertices = 3) out;
layout(location = 0) out float weight[];
layout(location = 1) out float neighbour[];
layout(location = 2) patch out float sum;

void main() {
    float own = float(gl_InvocationID + 2);
    weight[gl_InvocationID] = own * own;
    gl_TessLevelOuter[gl_InvocationID] = own;
    barrier();
    neighbour[gl_InvocationID] = weight[(gl_InvocationID + 1) % 3];
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    if (gl_InvocationID != 1) return;
    sum = weight[0] + weight[1] + weight[2];
    gl_TessLevelInner[0] = own * 10;
}
