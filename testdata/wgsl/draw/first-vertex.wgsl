// The indices count from the draw's first vertex and instance.
// set first: 30 7
// set target0: Rg32Uint

struct Varyings { @builtin(position) position: vec4f, @location(0) @interpolate(flat) indices: vec2u }

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    let corner = vec2f(vec2(index & 1u, (index - 30u) >> 1u)) * 4.0 - 1.0;
    return Varyings(vec4(corner, 0.0, 1.0), vec2(index, instance));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec2u {
    return in.indices; // out target0: u32 30 7
}
