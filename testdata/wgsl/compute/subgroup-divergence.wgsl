// A subgroup operation counts only the threads that reach it.

// in x: 1 2 4 8
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<vec2u>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) id: u32) {
    let own = x[id];
    let all = subgroupAdd(own);
    var some: u32;
    if id % 2u == 0u { some = subgroupAdd(own); } else { some = subgroupAdd(own) + 100u; }
    out[id] = vec2(all, some); // out out: 15 5 15 110 15 5 15 110
}
