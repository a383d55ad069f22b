// Sums and products of the threads so far.

// in x: 2 3 4 5
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4u>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) id: u32) {
    let own = x[id];
    let sums = vec2(subgroupExclusiveAdd(own), subgroupInclusiveAdd(own));
    out[id] = vec4(sums, subgroupExclusiveMul(own), subgroupInclusiveMul(own));
    // out out: 0 2 1 2 2 5 2 6 5 9 6 24 9 14 24 120
}
