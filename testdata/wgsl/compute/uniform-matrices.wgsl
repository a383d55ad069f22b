// Columns of three and four floats in a uniform buffer.

struct Matrices { a: mat2x3f, b: mat3x3f, c: mat3x4f }
// in x: 1 2 3 _ 4 5 6 _ 7 8 9 _ 10 11 12 _ 13 14 15 _ 16 17 18 19 20 21 22 23 24 25 26 27
@group(0) @binding(0) var<uniform> x: Matrices;
@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    let one = u32(x.a[0].x);
    out[0] = vec4f(x.a[one], x.b[2][one]); // out out: 4 5 6 14
    out[1] = vec4f(x.b * x.a[0], 0.0); // out out: 66 72 78 0
    out[2] = x.c[one + 1u]; // out out: 24 25 26 27
    out[3] = vec4f(x.c[0] * x.c, 0.0); // out out: 1230 1510 1790 0
}
