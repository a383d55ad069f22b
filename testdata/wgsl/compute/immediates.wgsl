// Immediates keep WGSL's layout.

struct Constants { scale: f32, offset: vec2f, matrix: mat2x2f, index: u32 }
// in constants: 2 _ 3 4 5 6 7 8 u32 1
var<immediate> constants: Constants;
@group(0) @binding(1) var<storage, read_write> out: array<vec2f>;

@compute @workgroup_size(1)
fn main() {
    out[0] = constants.offset * constants.scale; // out out: 6 8
    out[1] = constants.matrix[constants.index]; // out out: 7 8
}
