// Each call starts its variables anew, and may return from a `continuing` block's callee.

// in x: 3
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

fn tally(index: u32) -> u32 {
    var counts = array(1u, 1u, 1u);
    var total: u32;
    counts[index] += 10u;
    for (var i = 0u; i < 3u; i++) {
        total += counts[i];
        if counts[i] > 1u { return total; }
    }
    return 0u;
}

fn advance(counter: ptr<function, u32>) -> bool {
    *counter += 1u;
    if *counter >= x[0] { return true; }
    return false;
}

@compute @workgroup_size(1)
fn main() {
    var i = 0u;
    var trace = 0u;
    loop {
        trace = trace * 100u + tally(i);
        continuing {
            break if advance(&i);
        }
    }
    out[0] = trace; // out out: 111213
}
