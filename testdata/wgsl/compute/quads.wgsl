// Values from the other threads of a quad.

// in x: 10 11 12 13
@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) id: u32) {
    out[id] = vec4(quadSwapX(x[id]), quadSwapY(x[id]), quadSwapDiagonal(x[id]), quadBroadcast(x[id], 1u));
    // out out: 11 12 13 11 10 13 12 11 13 10 11 11 12 11 10 11
}
