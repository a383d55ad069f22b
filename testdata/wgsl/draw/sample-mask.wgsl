// A fragment that clears its mask writes nothing.
// set size: 2 1
// set target0: Rg32Uint

struct Targets { @location(0) value: vec2u, @builtin(sample_mask) mask: u32 }

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, 1.0 - f32(index >> 1u) * 4.0, 0.5, 1.0);
}

@fragment
fn fragment(@builtin(position) position: vec4f, @builtin(sample_mask) mask: u32) -> Targets {
    return Targets(vec2(mask, 5u), u32(position.x)); // out target0: u32 0 0  1 5
}
