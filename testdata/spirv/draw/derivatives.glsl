// Coarse and fine derivatives, also after a pixel has become a helper.
// set tolerance: 1e-5
// set target0: Rgba32Float
// set target1: Rgba32Float

#version 460
#extension GL_EXT_demote_to_helper_invocation : require

// stage vert
layout(location = 0) out vec2 uv;
void main() {
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    gl_Position = vec4(uv * 2.0 - 1.0, 0.5, 1.0);
}

// stage frag
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 fine;
layout(location = 1) out vec4 coarse;
void main() {
    if (int(gl_FragCoord.x + gl_FragCoord.y) % 5 == 0) demote;
    float x = uv.x * uv.y * 64.0;
    fine = vec4(dFdxFine(x), dFdyFine(x), fwidthFine(x), dFdxFine(float(helperInvocationEXT())));
    coarse = vec4(dFdxCoarse(x), dFdyCoarse(x), fwidthCoarse(x), fwidth(uv.x));
}
