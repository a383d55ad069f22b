// Roots of the smallest normal numbers are as accurate as any.
// set unlike-hlsl: DXC goes through float
// set tolerance: 1e-14

enable wgpu_f64;
// in x: 3e-308 1e162
@group(0) @binding(0) var<storage> x: array<f64>;
@group(0) @binding(1) var<storage, read_write> out: array<f64>;

@compute @workgroup_size(1)
fn main() {
    out[0] = sqrt(x[0]) * x[1]; // out out: 173205080.7568877
    out[1] = inverseSqrt(x[0]); // out out: 5.7735026918962576e+153
}
