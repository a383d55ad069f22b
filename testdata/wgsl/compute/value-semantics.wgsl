// A copy keeps its value when its source changes.

// in x: 1 9
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

fn changed(list: array<u32, 3>, index: u32) -> array<u32, 3> {
    var copy = list;
    copy[index] += 50u;
    return copy;
}

@compute @workgroup_size(1)
fn main() {
    var list = array(1u, 2u, 3u);
    let before = list;
    list[x[0]] = x[1];
    out[0] = before[x[0]]; // out out: 2
    out[1] = changed(list, x[0])[x[0]]; // out out: 59
    out[2] = list[x[0]]; // out out: 9
    list = array(list[2], list[0], list[1]);
    out[3] = list[x[0]] * 10u + list[x[0] + 1u]; // out out: 19
}
