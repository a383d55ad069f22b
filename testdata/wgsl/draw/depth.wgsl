// A fragment's own depth is tested and written.
// set size: 2 1
// set depth: Less 0.5
// set target0: R32Sint

struct Targets { @builtin(frag_depth) depth: f32, @location(0) value: i32 }

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, 1.0 - f32(index >> 1u) * 4.0, 0.5, 1.0);
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> Targets {
    // out depth: 0.25 0.5
    return Targets(position.x * 0.5, -3); // out target0: i32 -3 0
}
