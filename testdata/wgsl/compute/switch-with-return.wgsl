// A switch in a loop, which a `return` leaves from an inner loop and others leave at its end.

// in x: 0 2 5 1 4 7 1 3
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

fn walk(start: u32) -> u32 {
    var trace = 0u;
    for (var i = start; i < 8u; i++) {
        switch x[i] {
            case 1u, 4u: {
                for (var j = 0u; j < i; j++) {
                    if j == x[i] + 3u { return trace * 10u + j; }
                }
                trace += 1u;
            }
            case 2u: { trace += 20u; }
            default: { trace += 300u; }
        }
    }
    return trace;
}

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) id: u32) {
    out[id] = walk(array(0u, 2u, 4u, 7u)[id]); // out out: 9224 6024 3014 300
}
