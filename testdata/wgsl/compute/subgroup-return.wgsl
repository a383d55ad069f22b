// A subgroup operation before a `return` in a loop counts the threads of that turn.
// set unlike-hlsl: DXC moves the operation out of the loop

// in x: 5 9 5 5
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

fn peers(own: u32) -> u32 {
    for (var turn = 0u; turn < 4u; turn++) {
        if subgroupBroadcastFirst(own) == own { return turn * 10u + subgroupAdd(1u); }
    }
    return 0u;
}

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) id: u32) {
    out[id] = peers(x[id]); // out out: 3 11 3 3
}
