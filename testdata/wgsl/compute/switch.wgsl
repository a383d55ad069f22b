// Cases with several values, a default in the middle, and an early `break`.

// in x: -1 0 1 2 3 4 2147483647 9
@group(0) @binding(0) var<storage> x: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) id: u32) {
    var result = 0;
    switch x[id] {
        case -1, 2147483647: { result = 10; }
        case 0: {}
        case 1, default: { result = 20; }
        case 2, 3: {
            result = 30;
            if x[id] == 3 { break; }
            result++;
        }
    }
    out[id] = result; // out out: 10 0 20 31 30 20 10 20
}
