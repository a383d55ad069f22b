// Two triangles cover the target. They have values for each vertex and for each primitive, at mixed locations.
// set size: 2 2
// set unlike-hlsl: it gives all values of a primitive one semantic
// set tolerance: 1e-6

enable wgpu_mesh_shader;

struct Vertex {
    @location(2) uv: vec2f,
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) base: u32,
}

struct Primitive {
    @location(1) @per_primitive @interpolate(flat) shade: f32,
    @builtin(triangle_indices) indices: vec3u,
    @location(3) @per_primitive @interpolate(flat) id: u32,
}

struct Mesh {
    @builtin(vertices) vertices: array<Vertex, 4>,
    @builtin(primitives) primitives: array<Primitive, 2>,
    @builtin(vertex_count) vertex_count: u32,
    @builtin(primitive_count) primitive_count: u32,
}

var<workgroup> mesh: Mesh;

@mesh(mesh) @workgroup_size(4)
fn build(@builtin(local_invocation_id) thread: vec3u) {
    let id = thread.x;
    // The diagonal misses the centres of the pixels, as the quad is wider than the target.
    let uv = vec2f(vec2(id & 1u, id >> 1u)) * vec2(1.25, 1.0);
    mesh.vertices[id] = Vertex(uv, vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), 100);
    if id >= 2 {
        return;
    }
    mesh.primitives[id] = Primitive(0.5 + f32(id), vec3(0u, 1u, 2u) + id, 7 + id);
    mesh.vertex_count = 4;
    mesh.primitive_count = 2;
}

struct Fragment {
    @location(3) @per_primitive @interpolate(flat) id: u32,
    @location(2) uv: vec2f,
    @location(1) @per_primitive @interpolate(flat) shade: f32,
    @location(0) @interpolate(flat) base: u32,
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    // out target0: 0.25 0.25 0.5 107  0.75 0.25 0.5 107  0.25 0.75 0.5 107  0.75 0.75 1.5 108
    return vec4(in.uv, in.shade, f32(in.base + in.id));
}
