// Halves between the stages, which lavapipe cannot run.

enable f16;
struct Varyings { @builtin(position) position: vec4f, @location(0) a: vec3h, @location(1) b: f16 }

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let corner = vec2f(vec2(index & 1u, index >> 1u)) * 4.0 - 1.0;
    return Varyings(vec4(corner, 0.0, 1.0), vec3(1.0h, 2.0h, 3.0h), f16(index));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4h {
    return vec4(in.a, in.b);
}
