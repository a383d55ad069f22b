// A subgroup operation before a `break` counts only the threads that leave in that turn.

// in x: 5 9 5 7
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) id: u32) {
    let own = x[id];
    var count = 0u;
    loop {
        if subgroupBroadcastFirst(own) == own {
            count = subgroupAdd(1u);
            break;
        }
    }
    out[id] = count; // out out: 2 1 2 1
}
