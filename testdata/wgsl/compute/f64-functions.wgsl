// Functions that keep the precision of an f64.
// set unlike-hlsl: DXC goes through float
// set tolerance: 1e-14

enable wgpu_f64;
// in x: 4000000000.5 -2.000000001 2 1e100
@group(0) @binding(0) var<storage> x: array<f64>;
@group(0) @binding(1) var<storage, read_write> out: array<f64>;

@compute @workgroup_size(1)
fn main() {
    out[0] = floor(x[0]); // out out: 4000000000
    out[1] = ceil(x[0]); // out out: 4000000001
    out[2] = round(x[0]); // out out: 4000000000
    out[3] = trunc(x[1]); // out out: -2
    out[4] = fract(x[1]); // out out: 0.99999999899999992
    out[5] = sqrt(x[2]); // out out: 1.4142135623730951
    out[6] = sqrt(x[3]); // out out: 1e50
    out[7] = inverseSqrt(x[2]); // out out: 0.70710678118654757
    out[8] = frexp(x[3]).fract; // out out: 0.5714936956411375
    out[9] = f64(frexp(x[3]).exp); // out out: 333
    out[10] = ldexp(x[1], i32(x[2]) * 100); // out out: -3.2138760901249187e+60
    out[11] = x[0] % x[2]; // out out: 0.5
    out[12] = sign(x[1]); // out out: -1
    out[13] = f64(bitcast<u32>(f32(x[1]))); // out out: 3221225472
    out[14] = length(vec2(x[2], x[1])); // out out: 2.8284271254532971
}
