// Integers wrap around.

// in x: 2147483647 -2147483648 12 -7 1 -1 10 3
@group(0) @binding(0) var<storage> x: array<vec4i>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4i>;

@compute @workgroup_size(1)
fn main() {
    out[0] = x[0] + x[1]; // out out: -2147483648 2147483647 22 -4
    out[1] = x[1] - x[0]; // out out: -2147483646 2147483647 -2 10
    out[2] = x[0] * x[1].w; // out out: 2147483645 -2147483648 36 -21
    out[3] = -x[0]; // out out: -2147483647 -2147483648 -12 7
    out[4] = ~x[0]; // out out: -2147483648 2147483647 -13 6
    out[5] = x[0] & x[1]; // out out: 1 -2147483648 8 1
    out[6] = x[0] | x[1]; // out out: 2147483647 -1 14 -5
    out[7] = x[0] ^ x[1]; // out out: 2147483646 2147483647 6 -6
    out[8] = vec4i(x[0] + vec4i(1) > x[0]); // out out: 0 1 1 1
}
