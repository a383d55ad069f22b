// A depth that the shader writes, and a sample mask.
// set depth: Less 0.75
// set tolerance: 1e-6

#version 460

// stage vert
layout(location = 0) out vec2 uv;
void main() {
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    gl_Position = vec4(uv * 2.0 - 1.0, 0.5, 1.0);
}

// stage frag
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 target;
layout(depth_greater) out float gl_FragDepth;
void main() {
    gl_FragDepth = gl_FragCoord.z + uv.x * 0.4;
    gl_SampleMask[0] = int(gl_FragCoord.y) % 3;
    target = vec4(gl_SampleMaskIn[0], gl_SampleID, gl_SamplePosition);
}
