// A shift's amount counts modulo the width.

// in x: 0x80000010*4 0 4 32 63
@group(0) @binding(0) var<storage> x: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4u>;

@compute @workgroup_size(1)
fn main() {
    out[0] = x[0] << x[1]; // out out: 0x80000010 0x100 0x80000010 0
    out[1] = x[0] >> x[1]; // out out: 0x80000010 0x08000001 0x80000010 1
    out[2] = vec4u(vec4i(x[0]) >> x[1]); // out out: 0x80000010 0xf8000001 0x80000010 -1
    var amount = 33u;
    out[3] = x[1] << vec4(amount); // out out: 0 8 64 126
}
