// The cases allow 8 mesh groups on an axis and 24 in all. A task group that asks for more gets none.
// set size: 8 1
// set groups: 8
// set target0: R32Uint

enable wgpu_mesh_shader;

// in grids: 1 1 1 _  8 3 1 _  9 1 1 _  1 1 9 _  5 5 1 _  2 3 4 _  3 3 3 _  65536 65536 1 _
@group(0) @binding(0) var<storage> grids: array<vec3u>;
// out launched: 1 24 0 0 0 24 0 0
// in launched: 0*8
@group(0) @binding(2) var<storage, read_write> launched: array<atomic<u32>>;

struct Payload {
    group: u32,
}

var<task_payload> payload: Payload;

@task @payload(payload) @workgroup_size(1)
fn launch(@builtin(workgroup_id) group: vec3u) -> @builtin(mesh_task_size) vec3u {
    payload.group = group.x;
    return grids[group.x];
}

struct Vertex {
    @builtin(position) position: vec4f,
}

struct Primitive {
    @builtin(triangle_indices) indices: vec3u,
}

struct Mesh {
    @builtin(vertices) vertices: array<Vertex, 3>,
    @builtin(primitives) primitives: array<Primitive, 1>,
    @builtin(vertex_count) vertex_count: u32,
    @builtin(primitive_count) primitive_count: u32,
}

var<workgroup> mesh: Mesh;

// A corner of a triangle that covers the centre of just one of 8 pixels in a row.
fn corner(pixel: u32, index: u32) -> vec4f {
    let x = f32(pixel) + f32(index) * 0.5;
    return vec4(x * 2.0 / 8.0 - 1.0, f32(index & 1u) * 2.0 - 1.0, 0.0, 1.0);
}

@mesh(mesh) @payload(payload) @workgroup_size(1)
fn build() {
    atomicAdd(&launched[payload.group], 1);
    for (var i = 0u; i < 3; i++) {
        mesh.vertices[i].position = corner(payload.group, i);
    }
    mesh.primitives[0].indices = vec3(0u, 1u, 2u);
    mesh.vertex_count = 3;
    mesh.primitive_count = 1;
}

@fragment
fn fragment() -> @location(0) u32 {
    return 7; // out target0: u32 7 7 0 0 0 7 0 0
}
