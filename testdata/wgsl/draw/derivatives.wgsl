// Each derivative of a plane.
// set size: 2 2
// set target0: Rgba32Float
// set target1: Rgba32Float
// set target2: R32Float

struct Targets { @location(0) plain: vec4f, @location(1) chosen: vec4f, @location(2) width: f32 }

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, 1.0 - f32(index >> 1u) * 4.0, 0.5, 1.0);
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> Targets {
    let z = position.x * 2.0 - position.y * 3.0;
    let plain = vec4(dpdx(z), dpdy(z), fwidth(z), fwidthFine(z));
    // out target0: 2 -3 5 5 2 -3 5 5 2 -3 5 5 2 -3 5 5
    let chosen = vec4(dpdxFine(z), dpdyFine(z), dpdxCoarse(z), dpdyCoarse(z));
    // out target1: 2 -3 2 -3 2 -3 2 -3 2 -3 2 -3 2 -3 2 -3
    return Targets(plain, chosen, fwidthCoarse(z)); // out target2: 5*4
}
