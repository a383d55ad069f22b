// The right side of && and || runs only if it is needed.

// in x: 0 1
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
var<private> calls: u32;

fn count(result: bool) -> bool {
    calls++;
    return result;
}

@compute @workgroup_size(1)
fn main() {
    let no = x[0] == 1u;
    let yes = x[1] == 1u;
    out[0] = u32(no && count(yes)); // out out: 0
    out[1] = u32(yes || count(no)); // out out: 1
    out[2] = calls; // out out: 0
    out[3] = u32(yes && count(no) && count(yes)); // out out: 0
    out[4] = u32(no || (count(yes) && count(yes))); // out out: 1
    out[5] = calls; // out out: 3
}
