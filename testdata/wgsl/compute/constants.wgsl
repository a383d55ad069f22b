// Constant tables and abstract numbers, indexed at run time.

struct Entry { key: u32, weights: vec2f }
const PRIMES = array(2, 3, 5, 7, 11);
const ENTRIES = array(Entry(1u, vec2(0.5, 1.5)), Entry(2u, vec2(2.5, 3.5)));
const BASIS = mat2x2(1.0, 2.0, 3.0, 4.0);
alias Index = u32;
const_assert PRIMES[1] == 3;
// in x: 1 4
@group(0) @binding(0) var<storage> x: array<Index>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;

@compute @workgroup_size(1)
fn main() {
    out[0] = f32(PRIMES[x[1]]); // out out: 11
    out[1] = ENTRIES[x[0]].weights[x[0]] + f32(ENTRIES[x[0]].key); // out out: 5.5
    out[2] = BASIS[x[0]].x; // out out: 3
    out[3] = f32((1 << 40) / (1 << 38)); // out out: 4
}
