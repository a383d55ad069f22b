// A fragment shader that interpolates for itself.

enable wgpu_per_vertex;

@fragment
fn weights(@builtin(barycentric) weights: vec3f) -> @location(0) vec4f {
    return vec4(weights, 1.0);
}

@fragment
fn corners(@location(0) @interpolate(per_vertex) values: array<f32, 3>) -> @location(0) vec4f {
    return vec4(values[0], values[1], values[2], 1.0);
}
