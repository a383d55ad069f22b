// The functions on whole vectors, and interpolation.
// set tolerance: 1e-5

#version 460

// in A: -2.0..2.0*192
layout(binding = 0) readonly buffer A { vec4 a[]; };
layout(binding = 1) buffer R { vec4 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 9 * i;
    vec3 x = a[i].xyz, y = a[i + 16].xyz, z = a[i + 32].xyz, n = normalize(y);
    r[o++] = vec4(cross(x, y), dot(x, y)); r[o++] = vec4(n, length(x)); r[o++] = vec4(reflect(x, n), distance(x, y));
    r[o++] = vec4(refract(normalize(x), n, 1.25), length(x.x)); r[o++] = vec4(faceforward(x, y, z), normalize(z.x + 0.01));
    r[o++] = vec4(mix(x, y, z), mix(x.x, y.x, 0.25)); r[o++] = vec4(smoothstep(-1.0, 1.5, x), distance(x.x, y.y));
    r[o++] = vec4(mix(x, y, greaterThan(z, vec3(0.0))), dot(a[i], a[i + 16]));
    r[o++] = vec4(reflect(x.x, 1.0), refract(x.xy, vec2(0.0, 1.0), 0.5), faceforward(x.x, y.x, z.x));
}
