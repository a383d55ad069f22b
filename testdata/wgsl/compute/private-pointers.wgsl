// Private variables, which each thread has to itself, through pointers.

// in x: 1 2 3 4
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
var<private> total = 100u;
var<private> history: array<u32, 4>;

fn add(sum: ptr<private, u32>, list: ptr<private, array<u32, 4>>, index: u32) {
    *sum += x[index];
    (*list)[index] = *sum;
}

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) id: u32) {
    add(&total, &history, id);
    add(&total, &history, 0u);
    out[id] = total * 1000u + history[id]; // out out: 102102 103102 104103 105104
}
