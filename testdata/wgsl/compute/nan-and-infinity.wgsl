// Tests for NaN and infinity at each width, which naga's IR has and WGSL lacks.
// set unlike-hlsl: DXC goes through float
// set classify:

enable f16;
enable wgpu_f64;
// in halves: 0x7e00 0xfc01 0xfc00 0x7bff
@group(0) @binding(0) var<storage> halves: vec4h;
// in singles: 0x7fc00000 0xff800001 0xff800000 0x7f7fffff
@group(0) @binding(2) var<storage> singles: vec4f;
// in doubles: 0x7ff8000000000000 0xfff0000000000001 0xfff0000000000000 0x7fefffffffffffff
@group(0) @binding(4) var<storage> doubles: vec4<f64>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4u>;

@compute @workgroup_size(1)
fn main() {
    out[0] = vec4u(halves != vec4()); // out out: 1 1 0 0
    out[1] = vec4u(halves == vec4()); // out out: 0 0 1 0
    out[2] = vec4u(singles != vec4()); // out out: 1 1 0 0
    out[3] = vec4u(singles == vec4()); // out out: 0 0 1 0
    out[4] = vec4u(doubles != vec4()); // out out: 1 1 0 0
    out[5] = vec4u(doubles == vec4()); // out out: 0 0 1 0
}
