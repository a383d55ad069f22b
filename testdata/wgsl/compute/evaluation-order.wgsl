// Operands and arguments are worked out from left to right.

// in x: 1
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
var<private> state: u32;

fn next() -> u32 {
    state += x[0];
    return state;
}

fn digits(a: u32, b: u32, c: u32) -> u32 { return a * 100u + b * 10u + c; }

@compute @workgroup_size(1)
fn main() {
    out[0] = digits(next(), state, next()); // out out: 112
    out[1] = state * 10u + next(); // out out: 23
    _ = next();
    {
        let state = state + 1u;
        out[2] = state; // out out: 5
    }
}
