// The length of an array that ends a buffer.

struct List { count: u32, items: array<vec3u> }
// in list: 1 _*15
@group(0) @binding(0) var<storage> list: List;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
// in words: 0*5
@group(0) @binding(2) var<storage> words: array<u32>;

@compute @workgroup_size(1)
fn main() {
    out[0] = arrayLength(&list.items); // out out: 3
    let pointer = &words;
    out[1] = arrayLength(pointer); // out out: 5
}
