// After a subgroup's barrier, its threads see each other's stores.
// set unlike-hlsl: it has no such barrier

@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<workgroup> posts: array<u32, 4>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) id: u32) {
    posts[id] = id + 10u;
    subgroupBarrier();
    out[id] = posts[id ^ 1u]; // out out: 11 10 13 12
}
