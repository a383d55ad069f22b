// An early depth test keeps a hidden fragment from writing to a buffer.
// set depth: Less 0.25

// in count: 0
@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, 1.0 - f32(index >> 1u) * 4.0, 0.5, 1.0);
}

@fragment
@early_depth_test(force)
fn fragment() -> @location(0) vec4f {
    atomicAdd(&count, 1u); // out count: 0
    return vec4(1.0); // out target0: 0*4
}
