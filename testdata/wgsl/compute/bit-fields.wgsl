// Fields of bits that are empty, whole, and past the end of the word.

// in x: 0x89abcdef 0x12345678 4 8 0 32 28 40
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(1)
fn main() {
    out[0] = extractBits(x[0], x[2], x[3]); // out out: 0xde
    out[1] = extractBits(x[0], x[2], x[4]); // out out: 0
    out[2] = extractBits(x[0], x[4], x[5]); // out out: 0x89abcdef
    out[3] = extractBits(x[0], x[6], x[3]); // out out: 8
    out[4] = extractBits(x[0], x[7], x[3]); // out out: 0
    out[5] = u32(extractBits(i32(x[0]), x[2], x[3])); // out out: 0xffffffde
    out[6] = u32(extractBits(i32(x[1]), x[2], x[3])); // out out: 0x67
    out[7] = u32(extractBits(i32(x[0]), x[6], x[3])); // out out: -8
    out[8] = u32(extractBits(i32(x[0]), x[2], x[4])); // out out: 0
    out[9] = insertBits(x[0], x[1], x[2], x[3]); // out out: 0x89abc78f
    out[10] = insertBits(x[0], x[1], x[2], x[4]); // out out: 0x89abcdef
    out[11] = insertBits(x[0], x[1], x[4], x[5]); // out out: 0x12345678
    out[12] = insertBits(x[1], x[0], x[6], x[3]); // out out: 0xf2345678
    out[13] = insertBits(x[0], x[1], x[7], x[3]); // out out: 0x89abcdef
}
