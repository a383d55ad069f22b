// Floats packed as fractions, which clamps them.

// in x: 0.2 -0.6 3 -3
@group(0) @binding(0) var<storage> x: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(1)
fn main() {
    out[0] = pack4x8unorm(x[0]); // out out: u8 51 0 255 0
    out[1] = pack4x8snorm(x[0]); // out out: i8 25 -76 127 -127
    out[2] = pack2x16unorm(x[0].xz); // out out: u16 13107 65535
    out[3] = pack2x16snorm(x[0].yw); // out out: i16 -19660 -32767
    out[4] = pack2x16float(x[0].zw); // out out: f16 3 -3
}
