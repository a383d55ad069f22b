// Arrays of arrays, copied between buffers and variables.

// in x: 1 2 3 4 5 6
@group(0) @binding(0) var<storage> x: array<array<u32, 3>, 2>;
@group(0) @binding(1) var<storage, read_write> out: array<array<array<u32, 3>, 2>, 2>;

@compute @workgroup_size(1)
fn main() {
    var copy = x;
    let one = x[0][0];
    copy[one][one + 1u] = copy[0][one] * 10u;
    out[0] = copy; // out out: 1 2 3 4 5 20
    copy[0] = copy[one];
    copy[one] = array(7u, 8u, 9u);
    out[one] = copy; // out out: 4 5 20 7 8 9
}
