// Two triangles that wind in opposite ways, with their indices.
// set size: 2 1
// set vertices: 6
// set target0: Rg32Uint

enable primitive_index;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let corner = array(vec2(0.0, 1.0), vec2(0.0, -3.0), vec2(-2.0, 1.0))[index % 3u];
    return vec4(corner.x * select(1.0, -1.0, index >= 3u), corner.y, 0.0, 1.0);
}

@fragment
fn fragment(@builtin(front_facing) is_front: bool, @builtin(primitive_index) index: u32) -> @location(0) vec2u {
    return vec2(u32(is_front), index); // out target0: u32 1 0  0 1
}
