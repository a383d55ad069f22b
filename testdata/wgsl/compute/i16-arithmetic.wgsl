// 16-bit integers wrap, and have the same guards as wider ones.

enable wgpu_int16;
// in x: 32767 -32768 -1 0 7 2
@group(0) @binding(0) var<storage> x: array<i16>;
@group(0) @binding(1) var<storage, read_write> out: array<i16>;

@compute @workgroup_size(1)
fn main() {
    out[0] = x[0] + x[5]; // out out: -32767
    out[1] = x[1] / x[2]; // out out: -32768
    out[2] = x[4] / x[3]; // out out: 7
    out[3] = x[4] % x[5]; // out out: 1
    out[4] = i16(u16(x[2]) / u16(x[5])); // out out: 32767
    out[5] = x[1] >> u32(x[4]); // out out: -256
    out[6] = max(x[2], x[5]) * abs(x[2]); // out out: 2
    out[7] = i16(i32(x[2]) + i32(u16(x[2])) / 256); // out out: 254
}
