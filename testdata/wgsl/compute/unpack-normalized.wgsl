// Fractions and halves unpacked.
// set tolerance: 1e-6

// in x: 0x7f8133ff 0x80017fff 0xc2003800
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(1)
fn main() {
    out[0] = unpack4x8unorm(x[0]); // out out: 1 0.2 0.50588235 0.49803922
    out[1] = unpack4x8snorm(x[0]); // out out: -0.0078740157 0.4015748 -1 1
    out[2] = vec4f(unpack2x16unorm(x[1]), unpack2x16snorm(x[1])); // out out: 0.49999237 0.50002289 1 -1
    out[3] = unpack2x16float(x[2]).xyxy; // out out: 0.5 -3 0.5 -3
}
