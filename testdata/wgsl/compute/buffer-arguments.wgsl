// Arrays of read-only buffers as arguments: one function gets parts of several buffers, and a local array.

struct Row { first: u32, rest: array<u32, 5> }

// in x: 1 2 3 4 5 6 7 8 9 10 11 12
@group(0) @binding(0) var<storage> x: array<Row>;
// in y: 20 21 22 23 24
@group(0) @binding(1) var<storage> y: array<u32, 5>;
@group(0) @binding(2) var<storage, read_write> out: array<u32>;

fn pick(list: array<u32, 5>, i: u32) -> u32 { return list[i]; }
fn of_row(row: Row, i: u32) -> u32 { return row.first * 100u + pick(row.rest, i); }

@compute @workgroup_size(1)
fn main() {
    let one = x[0].first;
    out[0] = of_row(x[0], one); // out out: 103
    out[1] = of_row(x[one], one + 3u); // out out: 712
    out[2] = pick(y, one); // out out: 21
    out[3] = pick(array(one, one + 30u, 0u, 0u, 0u), one); // out out: 31
}
