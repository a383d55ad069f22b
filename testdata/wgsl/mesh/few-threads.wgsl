// Five threads emit 21 of 24 vertices and 7 of 8 triangles, each with an index of its own choice.
// set size: 8 1
// set target0: Rg32Uint

enable wgpu_mesh_shader;
enable primitive_index;

struct Vertex {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) square: u32,
}

struct Primitive {
    @builtin(triangle_indices) indices: vec3u,
    @builtin(primitive_index) index: u32,
}

struct Mesh {
    @builtin(vertices) vertices: array<Vertex, 24>,
    @builtin(primitives) primitives: array<Primitive, 8>,
    @builtin(vertex_count) vertex_count: u32,
    @builtin(primitive_count) primitive_count: u32,
}

var<workgroup> mesh: Mesh;

// A corner of a triangle that covers the centre of just one of 8 pixels in a row.
fn corner(pixel: u32, index: u32) -> vec4f {
    let x = f32(pixel) + f32(index) * 0.5;
    return vec4(x * 2.0 / 8.0 - 1.0, f32(index & 1u) * 2.0 - 1.0, 0.0, 1.0);
}

@mesh(mesh) @workgroup_size(5)
fn build(@builtin(local_invocation_id) thread: vec3u) {
    let id = thread.x;
    for (var i = id; i < 24; i += 5) {
        mesh.vertices[i] = Vertex(corner(i / 3, i % 3), (i / 3 + 1) * (i / 3 + 1));
    }
    for (var i = id; i < 8; i += 5) {
        mesh.primitives[i] = Primitive(vec3(0u, 1u, 2u) + 3 * i, 50 - i);
    }
    if id == 4 {
        mesh.vertex_count = 21;
        mesh.primitive_count = 7;
    }
}

@fragment
fn fragment(@location(0) @interpolate(flat) square: u32, @builtin(primitive_index) index: u32) -> @location(0) vec2u {
    return vec2(square, index); // out target0: u32 1 50  4 49  9 48  16 47  25 46  36 45  49 44  0 0
}
