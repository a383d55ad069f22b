// A subgroup operation before a `return` out of two loops counts the threads of one iteration of each.
// set unlike-hlsl: DXC moves the operation out of the loops

// in x: 5 9 5 5
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<vec2u>;

fn before_inner(own: u32) -> u32 {
    loop {
        if subgroupBroadcastFirst(own) == own {
            let count = subgroupAdd(1u);
            for (var i = 0u; i < 4u; i++) { return count; }
        }
    }
    return 0u;
}

fn within_inner(own: u32) -> u32 {
    loop {
        if subgroupBroadcastFirst(own) == own {
            for (var i = 0u; i < 4u; i++) {
                switch own { case 0u { continue; } default { return subgroupAdd(1u); } }
            }
        }
    }
    return 0u;
}

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) id: u32) {
    out[id] = vec2(before_inner(x[id]), within_inner(x[id])); // out out: 3 3  1 1  3 3  3 3
}
