// Arithmetic on 64-bit integers, with the same guards as on 32-bit ones.

// in x: 10000000000 -3 0 -9223372036854775808 -1
@group(0) @binding(0) var<storage> x: array<i64>;
@group(0) @binding(1) var<storage, read_write> out: array<i64>;

@compute @workgroup_size(1)
fn main() {
    out[0] = x[0] * x[1] + x[4]; // out out: -30000000001
    out[1] = x[0] / x[1]; // out out: -3333333333
    out[2] = -x[0] % x[1]; // out out: -1
    out[3] = x[0] / x[2]; // out out: 10000000000
    out[4] = x[3] / x[4]; // out out: -9223372036854775808
    out[5] = i64(u64(x[4]) / u64(x[0])); // out out: 1844674407
    out[6] = x[3] >> u32(x[1]); // out out: -4
    out[7] = x[1] << 40u; // out out: -3298534883328
    out[8] = abs(x[1]) + min(x[0], x[1]) * max(x[1], x[4]); // out out: 6
    out[9] = clamp(x[0], x[1], 5000000000li); // out out: 5000000000
    out[10] = dot(vec2(x[0], x[1]), vec2(x[4], x[1])); // out out: -9999999991
}
