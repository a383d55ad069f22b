// Floats cut to the precision of f16.

// in x: 1.0001 -2048.25 0.5 65504
@group(0) @binding(0) var<storage> x: vec4f;
@group(0) @binding(1) var<storage, read_write> out: vec4f;

@compute @workgroup_size(1)
fn main() {
    out = quantizeToF16(x); // out out: 1 -2048 0.5 65504
}
