// Immediates of 16 and 64 bits, which dxil-spirv reads only as words.
// set unlike-hlsl: dxil-spirv refuses its loads

enable f16;
enable wgpu_f64;
struct Push { gain: f16, bias: f16, tint: vec3h, scale: f64, count: i64, pair: vec2<u64>, last: f16 }
// in push: 1.5 -2 _ _  3 4 5 _  f64 0.1  i64 -5000000000  u64 7 8000000000  f16 9
var<immediate> push: Push;
// in at: 1 2
@group(0) @binding(0) var<storage> at: vec2u;
@group(0) @binding(1) var<storage, read_write> out: array<f64>;

@compute @workgroup_size(1)
fn main() {
    out[0] = f64(push.gain); // out out: 1.5
    out[1] = f64(push.bias); // out out: -2
    out[2] = f64(push.tint[at.x]); // out out: 4
    out[3] = f64(push.tint[at.y]); // out out: 5
    out[4] = push.scale; // out out: 0.1
    out[5] = f64(push.count); // out out: -5000000000
    out[6] = f64(push.pair[at.x]); // out out: 8000000000
    out[7] = f64(push.last); // out out: 9
}
