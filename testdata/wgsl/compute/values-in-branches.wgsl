// An array that is a value, first indexed within one case and then in others.

// in x: 2 1 0 1
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) id: u32) {
    let list = array(x[0] * 10u, x[1] * 10u, id + 5u);
    switch id {
        case 0u: { out[id] = list[x[id]]; }
        case 1u: { out[id] = list[x[id]] + 1u; }
        default: { out[id] = list[x[id]] + 2u; }
    }
    out[id] += list[x[0]] * 100u; // out out: 505 611 722 812
}
