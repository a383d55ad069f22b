// A continuing block runs after `continue`, and sees the body's values.
// set unlike-hlsl: it works out `step` again after the store to `i`

// in x: 6
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(1)
fn main() {
    var i = 0u;
    var sum = 0u;
    var turns = 0u;
    loop {
        let step = i + 1u;
        if i % 2u == 0u { continue; }
        sum += i;
        continuing {
            i = step;
            turns++;
            break if step >= x[0];
        }
    }
    out[0] = sum; // out out: 9
    out[1] = turns; // out out: 6
}
