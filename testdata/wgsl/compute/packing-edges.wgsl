// The least signed fraction unpacks to -1, and halves are rounded up.
// set unlike-hlsl: it does neither

// in x: 0x80808080 0x80008000
@group(0) @binding(0) var<storage> x: array<u32>;
// in halves: 0.5 -0.5 0 0
@group(0) @binding(1) var<storage> halves: vec4f;
@group(0) @binding(2) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(1)
fn main() {
    out[0] = bitcast<u32>(unpack4x8snorm(x[0]).x); // out out: f32 -1
    out[1] = bitcast<u32>(unpack2x16snorm(x[1]).y); // out out: -1
    out[2] = pack4x8snorm(halves); // out out: i8 64 -63 0 0
}
