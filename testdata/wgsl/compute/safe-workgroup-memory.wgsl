// Workgroup memory starts as zeros in each group, whatever the group before left there.
// set groups: 64

// in out: 0 0
@group(0) @binding(0) var<storage, read_write> out: array<atomic<u32>>;
struct Mixed { flag: bool, matrix: mat2x3f, counts: array<atomic<u32>, 5> }
var<workgroup> words: array<u32, 37>;
var<workgroup> mixed: Mixed;
var<workgroup> single: vec2i;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) id: u32) {
    var seen = u32(mixed.flag) + u32(mixed.matrix[1].z) + u32(single.y) + atomicLoad(&mixed.counts[id % 5u]);
    for (var i = id; i < 37u; i += 8u) { seen += words[i]; }
    atomicAdd(&out[0], seen); // out out: 0
    workgroupBarrier();
    for (var i = id; i < 37u; i += 8u) { words[i] = 1u; }
    atomicAdd(&mixed.counts[id % 5u], 1u);
    if id == 0u {
        mixed.flag = true;
        mixed.matrix[1].z = 1.0;
        single = vec2(1);
    }
    workgroupBarrier();
    atomicAdd(&out[1], words[36u - id] + u32(single.x)); // out out: 1024
}
