// Computed indices into immediates, which Direct3D reads only at constant rows.
// set unlike-hlsl: it reads a computed row

struct Push { weights: vec4f, basis: mat3x3f, last: vec3u }
// in push: 1 2 3 4  5 6 7 _  8 9 10 _  11 12 13 _  u32 20 21 22
var<immediate> push: Push;
// in x: 1 10 100 1000
@group(0) @binding(0) var<storage> x: array<f32>;
// in at: 2 1 0 9
@group(0) @binding(1) var<storage> at: vec4u;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;

@compute @workgroup_size(1)
fn main() {
    var sum = 0.0;
    for (var k = 0; k < 4; k++) {
        sum += push.weights[k] * x[k];
    }
    out[0] = sum; // out out: 4321
    out[1] = push.basis[at.x][at.x]; // out out: 13
    out[2] = push.basis[at.y][at.z]; // out out: 8
    out[3] = push.basis[1][at.x]; // out out: 10
    out[4] = dot(push.basis[at.x], vec3(1, 10, 100)); // out out: 1431
    out[5] = f32(push.last[at.y]); // out out: 21
    out[6] = f32(push.last[at.w]); // out out: 22
}
