// Input attachments are read at the pixel's own place.
// set size: 4 3
// set albedo: Rgba32Float 4 3
// in albedo: 0..99*48
// set keys: R32Uint 4 3
// in keys: u32 0..99*12

#version 460

// stage vert
layout(location = 0) out vec2 uv;
void main() {
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    gl_Position = vec4(uv * 2.0 - 1.0, 0.5, 1.0);
}

// stage frag
layout(input_attachment_index = 0, binding = 2) uniform subpassInput albedo;
layout(input_attachment_index = 1, set = 1, binding = 0) uniform usubpassInput keys;
layout(location = 0) out vec4 target;
void main() { target = subpassLoad(albedo) + 100.0 * subpassLoad(keys).x; }
