// The length of an array that follows other members.

#version 460

// in a: 0*27
layout(binding = 3) readonly buffer A { vec2 head; vec3 tail[]; } a;
// in b: 0*11
layout(binding = 4) buffer B { uint count; float tail[]; } b;
layout(binding = 0) buffer R { int r[]; };

layout(local_size_x = 1) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 2 * i;
    r[o++] = a.tail.length(); r[o++] = b.tail.length();
    b.tail[b.tail.length() - 1] = 1.0;
}
