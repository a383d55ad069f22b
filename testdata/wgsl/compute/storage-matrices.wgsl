// Matrices in storage buffers, whole and by column and element.

struct Matrices { a: mat3x2f, b: mat2x3f, c: mat2x4f }
// in x: 1 2 3 4 5 6 _ _ 7 8 9 _ 10 11 12 _ 13 14 15 16 17 18 19 20
@group(0) @binding(0) var<storage> x: Matrices;
@group(0) @binding(1) var<storage, read_write> out: Matrices;

@compute @workgroup_size(1)
fn main() {
    let one = u32(x.a[0].x);
    out.a = transpose(x.b); // out out: 7 10 8 11 9 12 _ _
    out.b = transpose(x.a); // out out: 1 3 5 _ 2 4 6 _
    out.c[one] = x.c[0];
    out.c[0][one] = x.c[one][one + 1u]; // out out: _ 19 _ _ 13 14 15 16
}
