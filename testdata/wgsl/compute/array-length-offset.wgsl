// The length of an array in a buffer that has a dynamic offset.
// set unlike-hlsl: it does not take the offset off

struct List { count: u32, items: array<vec2u> }
// in words: 1 2 3 4 5
@group(0) @binding(1) var<storage> words: array<u32>;
// in list: 1 _*7
@group(0) @binding(3) var<storage> list: List;
@group(0) @binding(2) var<storage, read_write> out: vec3u;

@compute @workgroup_size(1)
fn main() {
    let len = arrayLength(&words);
    out = vec3(len, arrayLength(&list.items), words[len - 1]); // out out: 5 3 5
}
