// Each of two task groups sends a payload of many types to two mesh groups.
// set size: 4 1
// set groups: 2
// set unlike-hlsl: DXC cannot index a matrix in a payload

enable wgpu_mesh_shader;

struct Payload {
    is_second: bool,
    tints: array<vec3f, 2>,
    threads: atomic<u32>,
    turn: mat2x2f,
    flags: vec2<bool>,
    untouched: u32,
}

var<task_payload> payload: Payload;

fn count() {
    atomicAdd(&payload.threads, 1);
}

@task @payload(payload) @workgroup_size(3)
fn launch(@builtin(local_invocation_index) id: u32, @builtin(workgroup_id) group: vec3u) -> @builtin(mesh_task_size) vec3u {
    count();
    if id == 2 {
        payload.is_second = group.x == 1;
        payload.flags = vec2(false, true);
        return vec3(2u, 1u, 1u);
    }
    payload.tints[id] = vec3(1.0, 2.0, 3.0) * f32(1 + id + 2 * group.x);
    payload.turn[id] = vec2(10.0, 20.0 + f32(id));
    return vec3(2u, 1u, 1u);
}

struct Vertex {
    @builtin(position) position: vec4f,
}

struct Primitive {
    @builtin(triangle_indices) indices: vec3u,
    @location(0) @per_primitive @interpolate(flat) color: vec4f,
}

struct Mesh {
    @builtin(vertices) vertices: array<Vertex, 3>,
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

fn tint(index: u32) -> f32 {
    return payload.tints[index].z;
}

fn color(index: u32) -> vec4f {
    return vec4(tint(index), payload.turn[index].y, f32(payload.flags[index]), f32(atomicLoad(&payload.threads) + payload.untouched));
}

@mesh(mesh) @payload(payload) @workgroup_size(3)
fn build(@builtin(local_invocation_index) id: u32, @builtin(workgroup_id) group: vec3u) {
    mesh.vertices[id].position = corner(select(0u, 2u, payload.is_second) + group.x, id);
    if id == 0 {
        mesh.primitives[0] = Primitive(vec3(0u, 1u, 2u), color(group.x));
        mesh.vertex_count = 3;
        mesh.primitive_count = 1;
    }
}

@fragment
fn fragment(@location(0) @per_primitive @interpolate(flat) color: vec4f) -> @location(0) vec4f {
    return color; // out target0: 3 20 0 3  6 21 1 3  9 20 0 3  12 21 1 3
}
