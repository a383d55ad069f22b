// Bindings in several sets, at registers that the caller chooses.
// set own-registers:

#version 460

// in push: 7
layout(push_constant) uniform Push { float push; };
// in a: 1..99*4
layout(set = 2, binding = 0) uniform A { vec4 value; } a;
// in b: 1..99*4
layout(set = 0, binding = 0) uniform B { vec4 value; } b;
// in c: 1..99*4
layout(set = 1, binding = 7) readonly buffer C { vec4 value; } c;
// set picture: Rgba32Float 1 1
// in picture: 1..99*4
layout(set = 1, binding = 0) uniform sampler2D picture;
layout(set = 3, binding = 2) buffer R { vec4 r[]; };

layout(local_size_x = 1) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 4 * i;
    r[o++] = a.value; r[o++] = b.value; r[o++] = c.value * push; r[o++] = textureLod(picture, vec2(0.5), 0.0);
}
