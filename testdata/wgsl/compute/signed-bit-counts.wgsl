// The leading bit of a negative number is its highest zero.

// in x: 0 -1 -256 0x40000000
@group(0) @binding(0) var<storage> x: array<vec4i>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4i>;

@compute @workgroup_size(1)
fn main() {
    out[0] = firstLeadingBit(x[0]); // out out: -1 -1 7 30
    out[1] = firstTrailingBit(x[0]); // out out: -1 0 8 30
    out[2] = countLeadingZeros(x[0]); // out out: 32 0 0 1
    out[3] = countTrailingZeros(x[0]); // out out: 32 0 8 30
    out[4] = countOneBits(x[0]); // out out: 0 32 24 1
}
