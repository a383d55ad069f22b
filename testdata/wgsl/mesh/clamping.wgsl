// Counts are clamped to the arrays, and indices to the last vertex. The groups give: counts that are too high, an
// index past the arrays, an index past the count, and no vertex at all.
// set size: 4 1
// set groups: 4
// set target0: R32Uint
// set unlike-hlsl: it clamps neither

enable wgpu_mesh_shader;

// in given: 1000 1000 2 _  3 1 0xffffffff _  3 1 3 _  0 1 2 _
@group(0) @binding(0) var<storage> given: array<vec3u>;

struct Vertex {
    @builtin(position) position: vec4f,
}

struct Primitive {
    @builtin(triangle_indices) indices: vec3u,
}

struct Mesh {
    @builtin(vertices) vertices: array<Vertex, 4>,
    @builtin(primitives) primitives: array<Primitive, 1>,
    @builtin(vertex_count) vertex_count: u32,
    @builtin(primitive_count) primitive_count: u32,
}

var<workgroup> mesh: Mesh;

// A corner of a triangle that covers the centre of just one of 4 pixels in a row.
fn corner(pixel: u32, index: u32) -> vec4f {
    let x = f32(pixel) + f32(index) * 0.5;
    return vec4(x * 2.0 / 4.0 - 1.0, f32(index & 1u) * 2.0 - 1.0, 0.0, 1.0);
}

@mesh(mesh) @workgroup_size(1)
fn build(@builtin(workgroup_id) group: vec3u) {
    for (var i = 0u; i < 4; i++) {
        mesh.vertices[i].position = corner(group.x, i % 3);
    }
    mesh.vertex_count = given[group.x].x;
    mesh.primitive_count = given[group.x].y;
    mesh.primitives[0].indices = vec3(0, 1, given[group.x].z);
}

@fragment
fn fragment() -> @location(0) u32 {
    return 7; // out target0: u32 7 7 7 0
}
