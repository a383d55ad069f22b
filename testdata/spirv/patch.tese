#version 450
layout(triangles, fractional_odd_spacing, cw) in;
layout(location = 1) in float neighbour[];
layout(location = 2) patch in float sum;

void main() {
    gl_Position = gl_in[2].gl_Position * gl_TessCoord.z * neighbour[0] / sum;
}
