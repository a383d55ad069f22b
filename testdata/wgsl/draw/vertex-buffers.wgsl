// Attributes of each type, by vertex and by instance, in a struct and as arguments.
// set size: 2 1
// set vertices: 3 2
// set location0: Rg32Float
// set location3: R32Sint instance
// set location5: Rgba8Unorm instance

// in location0: 0 1  0 -3  -2 1
// in location3: i32 0 1
// in location5: u8 255 0 0 255  0 255 0 0
struct Instance { @location(5) color: vec4f, @location(3) column: i32 }
struct Varyings { @location(0) @interpolate(flat) color: vec4f, @builtin(position) position: vec4f }

@vertex
fn vertex(instance: Instance, @location(0) corner: vec2f) -> Varyings {
    let x = corner.x * select(1.0, -1.0, instance.column == 1);
    return Varyings(instance.color, vec4(x, corner.y, 0.0, 1.0));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return in.color; // out target0: 1 0 0 1  0 1 0 0
}
