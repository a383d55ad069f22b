// Four integers in a word.

// in x: 1 -2 200 -300
@group(0) @binding(0) var<storage> x: vec4i;
// in words: 0x80ff7f02 0x03fe0281
@group(0) @binding(1) var<storage> words: array<u32>;
@group(0) @binding(2) var<storage, read_write> out: array<vec4u>;

@compute @workgroup_size(1)
fn main() {
    out[0] = vec4u(pack4xI8(x), pack4xU8(vec4u(x)), pack4xI8Clamp(x), pack4xU8Clamp(vec4u(x)));
    // out out: 0xd4c8fe01 0xd4c8fe01 0x807ffe01 0xffc8ff01
    out[1] = vec4u(unpack4xI8(words[0])); // out out: 2 127 -1 -128
    out[2] = unpack4xU8(words[0]); // out out: 2 127 255 128
    out[3] = vec4u(dot4U8Packed(words[0], words[1])); // out out: 65666*4
    out[4] = vec4u(u32(dot4I8Packed(words[0], words[1]))); // out out: -382*4
}
