// Roots of subnormal numbers, and of the smallest normal ones, are as accurate as any.
// set unlike-hlsl: DXC goes through float
// set tolerance: 1e-14

enable wgpu_f64;
// in x: 5e-324 1e-310 3e-308 1e162
@group(0) @binding(0) var<storage> x: array<f64>;
@group(0) @binding(1) var<storage, read_write> out: array<f64>;

@compute @workgroup_size(3)
fn main(@builtin(local_invocation_index) id: u32) {
    out[id] = sqrt(x[id]) * x[3]; // out out: 2.2227587494850773 9999999.999999985 173205080.7568877
    out[3 + id] = inverseSqrt(x[id]); // out out: 4.4989137945431964e+161 1.0000000000000014e+155 5.7735026918962576e+153
}
