// Arithmetic on vectors of floats, and with scalars. A remainder has the dividend's sign.

// in x: 7 -7 7.5 -1 2 2 -4 -8
@group(0) @binding(0) var<storage> x: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    out[0] = x[0] + x[1]; // out out: 9 -5 3.5 -9
    out[1] = x[0] - x[1].x; // out out: 5 -9 5.5 -3
    out[2] = x[1].z * x[0]; // out out: -28 28 -30 4
    out[3] = x[0] / x[1]; // out out: 3.5 -3.5 -1.875 0.125
    out[4] = x[0] % x[1]; // out out: 1 -1 3.5 -1
    out[5] = -x[0]; // out out: -7 7 -7.5 1
}
