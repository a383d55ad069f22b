// Lavapipe crashes on a store to `cull_primitive`.

enable wgpu_mesh_shader;
enable primitive_index;

struct Vertex {
    @builtin(position) @invariant position: vec4f,
}

struct Primitive {
    @builtin(cull_primitive) is_culled: bool,
    @builtin(triangle_indices) indices: vec3u,
    @builtin(primitive_index) index: u32,
}

struct Mesh {
    @builtin(primitive_count) primitive_count: u32,
    @builtin(primitives) primitives: array<Primitive, 100>,
    @builtin(vertex_count) vertex_count: u32,
    @builtin(vertices) vertices: array<Vertex, 64>,
}

var<workgroup> mesh: Mesh;

@mesh(mesh) @workgroup_size(32)
fn build(@builtin(global_invocation_id) id: vec3u, @builtin(view_index) view: u32) {
    mesh.vertices[id.x].position = vec4f(vec4(id, view));
    mesh.primitives[id.x] = Primitive(id.x % 3 == 2, id, id.y);
    mesh.vertex_count = 32;
    mesh.primitive_count = 32;
}
