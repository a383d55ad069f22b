// Targets with fewer components, one that is written in parts, and outputs that are read back.
// set target0: Rg32Float
// set target1: R32Sint
// set target2: Rgba8Unorm
// set size: 4 4

#version 460

// stage vert
layout(location = 0) out vec2 uv;
void main() {
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    gl_Position = vec4(uv * 2.0 - 1.0, 0.5, 1.0);
}

// stage frag
layout(location = 0, component = 1) out float green;
layout(location = 0, component = 0) out float red;
layout(location = 1) out ivec4 key;
layout(location = 2) out vec4 color;
void brighten(inout vec4 it) { it.zw += 0.2; }
void main() {
    red = gl_FragCoord.x; green = red * 2.0;
    key = ivec4(-int(gl_FragCoord.y));
    color = vec4(0.0);
    color[int(red)] = 0.6;
    brighten(color);
    if (green > 4.0) return;
    color.x = 1.0;
}
