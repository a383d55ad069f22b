// Division by zero, or that overflows, gives the dividend, and its remainder is zero.

// in x: 7 -2147483648 -7 7 0 -1 2 -2
@group(0) @binding(0) var<storage> x: array<vec4i>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4i>;

@compute @workgroup_size(1)
fn main() {
    out[0] = x[0] / x[1]; // out out: 7 -2147483648 -3 -3
    out[1] = x[0] % x[1]; // out out: 0 0 -1 1
    out[2] = vec4i(vec4u(x[0]) / vec4u(x[1])); // out out: 7 0 2147483644 0
    out[3] = vec4i(vec4u(x[0]) % vec4u(x[1])); // out out: 0 0x80000000 1 7
    out[4] = x[0] / 4; // out out: 1 -536870912 -1 1
    out[5] = x[0] % 4; // out out: 3 0 -3 3
    var minus_one = -1;
    var zero = 0;
    out[6] = x[0] / minus_one; // out out: -7 -2147483648 7 -7
    out[7] = x[0] / zero + x[0] % zero; // out out: 7 -2147483648 -7 7
}
