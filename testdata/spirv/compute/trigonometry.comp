// The circular functions and their inverses.
// set tolerance: 2e-4

#version 460

// in A: -1.0..1.0*64
layout(binding = 0) readonly buffer A { vec2 a[]; };
layout(binding = 1) buffer R { vec2 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 9 * i;
    vec2 x = a[i], y = a[i + 16];
    r[o++] = sin(3.0 * x); r[o++] = cos(3.0 * x); r[o++] = tan(x); r[o++] = radians(x); r[o++] = degrees(x);
    r[o++] = asin(0.5 * x); r[o++] = acos(0.5 * x); r[o++] = atan(4.0 * x); r[o++] = atan(x + 0.001, y);
}
