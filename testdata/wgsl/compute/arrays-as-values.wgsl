// An array value that is indexed by a value keeps what it was made of, wherever it was made.
// set unlike-hlsl: in DXC's build, `before` sees the store that follows it

// in x: 0 1 2
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
struct Flags { set_bits: array<bool, 3>, grid: array<mat2x2f, 2> }
const flags = array(Flags(array(true, false, true), array(mat2x2f(1, 2, 3, 4), mat2x2f(5, 6, 7, 8))), Flags());

fn row(base: u32) -> array<array<u32, 2>, 1> {
    if base == 1u { return array(array(7u, 8u)); }
    return array(array(base, base + 1u));
}

fn pick(list: array<u32, 2>, at: u32) -> u32 { return list[at]; }

@compute @workgroup_size(1)
fn main() {
    var trace = 0u;
    var previous = array(0u, 9u);
    for (var i = 0u; i <= x[2]; i++) {
        let rows = row(i);
        let before = previous;
        previous = rows[x[0]];
        switch i {
            case 1u: { trace = trace * 10u + pick(rows[0], x[0]); }
            default: { trace = trace * 10u + rows[x[0]][x[1]]; }
        }
        trace = trace * 10u + before[x[1]];
    }
    out[0] = trace; // out out: 197138
    let first = flags[x[0]];
    out[1] = u32(first.set_bits[x[2]]) * 10u + u32(flags[x[1]].set_bits[x[0]]); // out out: 10
    out[2] = u32(first.grid[x[1]][x[0]][x[1]] * 10.0 + flags[0].grid[x[0]][x[1]].x); // out out: 63
}
