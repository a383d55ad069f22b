// In a switch, `continue` is the loop's and `break` is the switch's.

// in x: 0 1 2 3 1 0
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: u32;

@compute @workgroup_size(1)
fn main() {
    var trace = 0u;
    for (var i = 0u; i < 6u; i++) {
        switch x[i] {
            case 0u: { continue; }
            case 1u: { break; }
            default: {
                switch x[i] {
                    default: { if x[i] == 3u { continue; } }
                }
                trace = trace * 10u + 7u;
            }
        }
        trace = trace * 10u + i;
    }
    out = trace; // out out: 1724
}
