// A pixel that is discarded in a function stores nothing after that, and leaves its loop.
// set glslang: --target-env vulkan1.0
// set size: 8 8
// set target0: R32Uint

#version 460

// stage vert
layout(location = 0) out vec2 uv;
void main() {
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    gl_Position = vec4(uv * 2.0 - 1.0, 0.5, 1.0);
}

// stage frag
layout(binding = 0) buffer Marks { uvec2 marks[]; };
layout(location = 0) out uint target;
void test(uint key) { if (key % 7 == 3) discard; }
void main() {
    uint pixel = uint(gl_FragCoord.x) + 8 * uint(gl_FragCoord.y);
    marks[pixel].x = 1;
    for (uint k = pixel; k % 3 != 0 || k % 7 == 3; k += k % 7 == 3 ? 0 : 1) test(k);
    marks[pixel].y = 2;
    target = pixel + 1;
}
