// Arithmetic that needs all the precision of an f64.

enable wgpu_f64;
// in x: 1.000000000001 3 -0.1 1e30
@group(0) @binding(0) var<storage> x: array<f64>;
@group(0) @binding(1) var<storage, read_write> out: array<f64>;

@compute @workgroup_size(1)
fn main() {
    out[0] = x[0] + x[2]; // out out: 0.90000000000100011
    out[1] = x[0] * x[1]; // out out: 3.0000000000030003
    out[2] = x[0] / x[1]; // out out: 0.33333333333366671
    out[3] = abs(x[2]); // out out: 0.1
    out[4] = min(x[0], x[1]) - max(x[2], -x[1]); // out out: 1.1000000000010002
    out[5] = f64(i32(x[1]) - 5); // out out: -2
    out[6] = f64(i32(x[3])); // out out: 2147483647
    out[7] = f64(x[0] > 1.0lf); // out out: 1
}
