// Matrices of halves in uniform, storage and workgroup memory.
// set unlike-hlsl: it misplaces the columns of a uniform matrix

enable f16;
// in x: 1 2 3 _ 4 5 6 _ 7 8 9 _
@group(0) @binding(0) var<uniform> x: mat3x3h;
@group(0) @binding(1) var<storage, read_write> out: array<mat3x3h, 2>;
var<workgroup> held: mat3x3h;

@compute @workgroup_size(1)
fn main() {
    let one = u32(x[0].x);
    held = x;
    held[one][one] = x[one + 1u][one];
    out[0] = transpose(held); // out out: 1 4 7 _ 2 8 8 _ 3 6 9 _
    out[1] = x * x; // out out: 30 36 42 _ 66 81 96 _ 102 126 150 _
}
