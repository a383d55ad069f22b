// ldexp with exponents that no single power of two has, at each width.
// set unlike-hlsl: it multiplies by exp2 of the exponent

enable f16;
enable wgpu_f64;
// in x: 1e38 3e38 1e30 1  0x7f000000 0x00800000 0x7f000000 0
@group(0) @binding(0) var<storage> x: array<vec4f, 2>;
// in e: -1000 -300 -2147483648 -1000  -253 253 -127 2147483647
@group(0) @binding(2) var<storage> e: array<vec4i, 2>;
// in halves: 65504 0x0001 1024 -3
@group(0) @binding(4) var<storage> halves: vec4h;
// in doubles: 1e308 1e308 0x7fe0000000000000 0x0010000000000000
@group(0) @binding(6) var<storage> doubles: vec4<f64>;
// in powers: -300 39 -20 2  -3000 -2147483648 -2045 2045
@group(0) @binding(8) var<storage> powers: array<vec4i, 2>;

struct Results { singles: array<vec4f, 3>, doubles: array<f64, 4>, halves: vec4h }
@group(0) @binding(1) var<storage, read_write> out: Results;

@compute @workgroup_size(1)
fn main() {
    out.singles[0] = ldexp(x[0], e[0]); // out out: 0 0 0 0
    out.singles[1] = ldexp(x[1], e[1]); // out out: 0x00800000 0x7f000000 1 0
    out.singles[2] = ldexp(x[1], vec4(-126, 126, -253, 0)); // out out: 2 1 0x00800000 0
    let wide = ldexp(doubles, powers[1]);
    out.doubles = array(wide.x, wide.y, wide.z, wide.w); // out out: f64 0 0 0x0010000000000000 0x7fe0000000000000
    out.halves = ldexp(halves, powers[0]); // out out: f16 0 32768 0.0009765625 -12
}
