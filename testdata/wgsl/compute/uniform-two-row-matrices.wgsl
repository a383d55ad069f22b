// Columns of two floats lie two to a row of a uniform buffer.

struct Matrices { first: f32, a: mat2x2f, b: mat3x2f, c: mat4x2f, last: f32 }
// in x: 1 _ 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20
@group(0) @binding(0) var<uniform> x: Matrices;
@group(0) @binding(1) var<storage, read_write> out: array<vec2f>;

@compute @workgroup_size(1)
fn main() {
    let one = u32(x.first);
    out[0] = x.a[1]; // out out: 4 5
    out[1] = x.a[one]; // out out: 4 5
    out[2] = x.b[one + 1u]; // out out: 10 11
    out[3] = x.b * vec3f(1.0, 10.0, 100.0); // out out: 1086 1197
    out[4] = vec2f(x.c[one * 3u][one], x.last); // out out: 19 20
    let whole = x.c;
    out[5] = whole[one]; // out out: 14 15
}
