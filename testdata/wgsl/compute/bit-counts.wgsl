// Counting and finding bits, with no bit set and with all of them.

// in x: 0 1 0x00f0f000 0xffffffff
@group(0) @binding(0) var<storage> x: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4u>;

@compute @workgroup_size(1)
fn main() {
    out[0] = countOneBits(x[0]); // out out: 0 1 8 32
    out[1] = countLeadingZeros(x[0]); // out out: 32 31 8 0
    out[2] = countTrailingZeros(x[0]); // out out: 32 0 12 0
    out[3] = firstLeadingBit(x[0]); // out out: -1 0 23 31
    out[4] = firstTrailingBit(x[0]); // out out: -1 0 12 0
    out[5] = reverseBits(x[0]); // out out: 0 0x80000000 0x000f0f00 0xffffffff
}
