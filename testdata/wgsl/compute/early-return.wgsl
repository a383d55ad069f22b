// Returns from within loops and switches, and from the entry point.

// in x: 6 7 12 0
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

fn factors(n: u32) -> vec2u {
    for (var a = 2u; a < n; a++) {
        for (var b = a; b < n; b++) {
            switch u32(a * b == n) {
                case 1u: { return vec2(a, b); }
                default: {}
            }
        }
    }
    return vec2(1u, n);
}

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) id: u32) {
    if x[id] == 0u { return; }
    let found = factors(x[id]);
    out[id] = found.x * 10u + found.y; // out out: 23 17 26 _
}
