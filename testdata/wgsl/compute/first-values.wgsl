// A variable is zero wherever its first store may not have run, in every call of its function.

// in x: 1 0 1 0
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

fn after_branch(on: u32) -> u32 {
    var a: u32;
    var list: array<u32, 6>;
    if on != 0u { a = 7u; list = array(on, 20u, 3u, 4u, 5u, 6u); }
    return a + list[x[0]];
}

fn in_sibling(on: u32) -> u32 {
    var a: u32;
    if on != 0u { a = 7u; return a; } else { return a + 1u; }
}

fn in_continuing(on: u32) -> u32 {
    var a: u32;
    var total = 0u;
    loop {
        if on == 0u { continue; }
        a = 7u;
        continuing { total += a; break if true; }
    }
    return total;
}

@compute @workgroup_size(1)
fn main() {
    for (var i = 0u; i < arrayLength(&x); i++) {
        out[i] = after_branch(x[i]) * 100u + in_sibling(x[i]) * 10u + in_continuing(x[i]); // out out: 2777 10 2777 10
    }
}
