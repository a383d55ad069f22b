// `mediump` values, which are small enough to be exact at 16 bits.

#version 460

// in A: 0..9*64
layout(binding = 0) readonly buffer A { vec4 a[]; };
layout(binding = 1) buffer R { vec4 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    mediump vec4 x = a[i];
    mediump int n = int(x.x);
    lowp float y = x.y * 0.5;
    r[i] = x * y + float(n * n);
}
