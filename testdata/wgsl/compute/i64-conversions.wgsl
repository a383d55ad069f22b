// 64-bit integers to and from the other types.

// in x: -2 0x123456789
@group(0) @binding(0) var<storage> x: array<i64>;
// in floats: -1e10 1e30
@group(0) @binding(1) var<storage> floats: array<f32>;
@group(0) @binding(2) var<storage, read_write> out: array<i64>;

@compute @workgroup_size(1)
fn main() {
    out[0] = i64(i32(x[1])); // out out: 0x23456789
    out[1] = i64(u32(x[0])); // out out: 0xfffffffe
    out[2] = i64(i32(x[0])); // out out: -2
    out[3] = i64(floats[0]); // out out: -10000000000
    out[4] = i64(floats[1]); // out out: 0x7fffff8000000000
    out[5] = i64(u64(floats[0])); // out out: 0
    out[6] = i64(f32(x[0]) * 1.5); // out out: -3
}
