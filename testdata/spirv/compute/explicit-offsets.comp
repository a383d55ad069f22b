// Members at stated offsets and alignments.

#version 460

// in u: 1..999*64
layout(binding = 0) uniform U { layout(offset = 20) float a; layout(offset = 40) vec2 b; layout(align = 128) vec4 c[2]; } u;
layout(binding = 1) buffer R { layout(offset = 12) float a; layout(offset = 64) vec2 b; layout(align = 256) vec4 c[]; } r;

layout(local_size_x = 2) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    r.c[i] = u.c[1 - i];
    if (i == 1) { r.a = u.a; r.b = u.b; }
}
