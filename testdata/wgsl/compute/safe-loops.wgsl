// The counter that bounds a loop does not end a long one, or one whose counter wraps around.

// in x: 100000 0xfffffffd
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

fn spin(limit: u32) -> u32 {
    var turns = 0u;
    loop {
        turns += 3u;
        if turns > limit { return turns; }
    }
    return 0u;
}

@compute @workgroup_size(1)
fn main() {
    out[0] = spin(x[0]); // out out: 100002
    var turns = 0u;
    for (var i = x[1]; i != 2u; i++) { turns++; }
    out[1] = turns; // out out: 5
    if x[0] == 0u {
        loop { out[1] += 1u; }
    }
}
