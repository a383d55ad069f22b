// Lines, with an override for their count and a payload that is no struct. The fragment shader reads part of one
// output, and none of another.
// set size: 2 3
// set target0: R32Float
// set overrides: lines=2
// set unlike-hlsl: DXC takes only a struct for a payload

enable wgpu_mesh_shader;

override lines: u32 = 1;

var<task_payload> shades: array<f32, 2>;

@task @payload(shades) @workgroup_size(2)
fn launch(@builtin(local_invocation_index) id: u32, @builtin(num_workgroups) groups: vec3u) -> @builtin(mesh_task_size) vec3u {
    shades[id] = f32(3 + id);
    return groups * vec3(lines, 1, 1);
}

struct Vertex {
    @location(0) unread: vec4f,
    @location(1) @interpolate(flat) shade: vec3f,
    @builtin(position) position: vec4f,
}

struct Primitive {
    @builtin(line_indices) indices: vec2u,
}

struct Mesh {
    @builtin(vertices) vertices: array<Vertex, 2>,
    @builtin(primitives) primitives: array<Primitive, 1>,
    @builtin(vertex_count) vertex_count: u32,
    @builtin(primitive_count) primitive_count: u32,
}

var<workgroup> mesh: Mesh;

@mesh(mesh) @payload(shades) @workgroup_size(1, 2)
fn build(@builtin(local_invocation_index) end: u32, @builtin(workgroup_id) line: vec3u) {
    let position = vec4(f32(end) * 2.0 - 1.0, (1.0 - 2.0 * f32(line.x)) * 2.0 / 3.0, 0.0, 1.0);
    mesh.vertices[end] = Vertex(vec4(9.0), vec3(shades[line.x], 8.0, 8.0), position);
    mesh.primitives[0].indices = vec2(0u, 1u);
    mesh.vertex_count = 2;
    mesh.primitive_count = 1;
}

@fragment
fn fragment(@location(1) @interpolate(flat) shade: f32) -> @location(0) f32 {
    return shade; // out target0: 3 3  0 0  4 4
}
