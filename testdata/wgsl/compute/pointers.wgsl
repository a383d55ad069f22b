// Pointers to variables and to their parts, as parameters and as values.

// in x: 1 2
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
struct Box { value: u32, list: array<u32, 3> }

fn swap(a: ptr<function, u32>, b: ptr<function, u32>) {
    let held = *a;
    *a = *b;
    *b = held;
}

fn bump(box: ptr<function, Box>, index: u32) {
    (*box).list[index] += box.value;
}

@compute @workgroup_size(1)
fn main() {
    var a = x[0];
    var b = x[1];
    swap(&a, &b);
    out[0] = a * 10u + b; // out out: 21
    var box = Box(5u, array(10u, 20u, 30u));
    bump(&box, b);
    let element = &box.list[a];
    a = 0u;
    *element += 1u;
    out[1] = box.list[0] + box.list[1] * 100u + box.list[2] * 10000u; // out out: 312510
}
