// Determinants of each size.

// in x: 2 1 -3 4 0 5 1 -2 3 -1 2 6 1 4 -2 7
@group(0) @binding(0) var<storage> x: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;

@compute @workgroup_size(1)
fn main() {
    out[0] = determinant(mat2x2f(x[0].xy, x[2].xy)); // out out: -5
    out[1] = determinant(mat3x3f(x[0].xyz, x[1].xyz, x[2].xyz)); // out out: 70
    out[2] = determinant(mat4x4f(x[0], x[1], x[2], x[3])); // out out: 436
}
