// Products of matrices that are not square, so that a transposed one shows.

// in x: 1 2 3 4 5 6 7 8 -1 0 2 3
@group(0) @binding(0) var<storage> x: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    let tall = mat2x4f(x[0], x[1]);
    let wide = mat3x2f(x[0].xy, x[1].zw, x[2].zw);
    out[0] = tall * x[2].zw; // out out: 17 22 27 32
    out[1] = vec4f(x[2] * tall, wide * x[0].xyz); // out out: 17 33 21 27
    let product = tall * wide;
    out[2] = product[0]; // out out: 11 14 17 20
    out[3] = product[2]; // out out: 17 22 27 32
    out[4] = (tall * x[2].z + tall)[1]; // out out: 15 18 21 24
    out[5] = (x[2].w * tall - tall)[0]; // out out: 2 4 6 8
    out[6] = vec4f(transpose(tall)[1], transpose(tall)[3]); // out out: 2 6 4 8
}
