// Blocks, structs, arrays and matrices between the stages, some of them not read.
// set tolerance: 1e-5

#version 460

struct Light { vec3 color; float range[2]; };
// stage vert
layout(location = 0) out vec4 unread;
layout(location = 1) out Block { vec2 uv; Light light; flat uint key; } block;
layout(location = 7) out mat2x3 m;
layout(location = 10) out vec2 list[3];
void main() {
    vec2 uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    unread = vec4(9.0);
    block.uv = uv; block.light = Light(uv.xyx + 1.0, float[](uv.x * 3.0, 4.0)); block.key = 77;
    m = mat2x3(uv.xyy, -uv.yxx);
    for (int k = 0; k < 3; k++) list[k] = uv * k + 0.5;
    gl_Position = vec4(block.uv * 2.0 - 1.0, 0.0, 1.0);
}

// stage frag
layout(location = 1) in Block { vec2 uv; Light light; flat uint key; } block;
layout(location = 7) in mat2x3 m;
layout(location = 10) in vec2 list[3];
layout(location = 0) out vec4 target;
void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    target = vec4(m[pixel.x % 2] + block.light.color, block.light.range[pixel.y % 2] + block.key);
    target.xy += 10.0 * list[pixel.x % 3];
}
