// Moves, selects and bit casts keep every bit of a float.

// in x: 0x80000000 0x7f800000 0x00000001 1
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
var<workgroup> held: array<f32, 2>;

@compute @workgroup_size(1)
fn main() {
    let zero = bitcast<f32>(x[0]);
    held[x[3]] = bitcast<f32>(x[2]);
    out[0] = bitcast<u32>(select(1.0, zero, x[3] == 1u)); // out out: 0x80000000
    out[1] = bitcast<u32>(held[1]); // out out: 1
    out[2] = bitcast<u32>(array(zero, bitcast<f32>(x[1]))[x[3]]); // out out: 0x7f800000
}
