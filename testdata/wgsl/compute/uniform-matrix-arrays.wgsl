// Arrays of matrices in a uniform buffer, indexed at each level.

struct Bones { flat: array<mat4x2f, 2>, full: array<mat2x4f, 2> }
// in x: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
@group(0) @binding(0) var<uniform> x: Bones;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;

@compute @workgroup_size(1)
fn main() {
    let one = u32(x.flat[0][0].x);
    out[0] = x.flat[one][one + 1u][one]; // out out: 14
    out[1] = x.flat[one][3].x; // out out: 15
    out[2] = x.full[one][one][one + 1u]; // out out: 31
    var copy = x.flat;
    copy[one][0].y += 100.0;
    out[3] = copy[1][0][one]; // out out: 110
}
