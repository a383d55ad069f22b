// Payloads that are copied whole, chosen between and passed by value, in shaders that also trace rays.

enable wgpu_mesh_shader;
enable wgpu_ray_query;
enable f16;

struct Item {
    flags: array<vec2<bool>, 2>,
    turn: mat3x2h,
    wide: u64,
}

struct Payload {
    items: array<Item, 3>,
    grid: array<array<f32, 5>, 7>,
    last: Item,
}

@group(0) @binding(0) var scene: acceleration_structure;
var<task_payload> payload: Payload;

fn is_lit(at: vec3f) -> bool {
    var query: ray_query;
    rayQueryInitialize(&query, scene, RayDesc(0, 1, 0.0, 1.0, at, at));
    return !rayQueryProceed(&query);
}

fn weigh(item: Item, index: u32) -> f32 {
    return f32(item.turn[index].x) + f32(item.flags[index][index]) + f32(item.wide);
}

@task @payload(payload) @workgroup_size(8, 4)
fn launch(@builtin(global_invocation_id) id: vec3u, @builtin(subgroup_size) lanes: u32) -> @builtin(mesh_task_size) vec3u {
    if id.x == 0 {
        payload = Payload();
    }
    workgroupBarrier();
    var item = payload.items[id.y];
    loop {
        item.flags[id.x][id.y] = is_lit(vec3f(id));
        if payload.items[id.x].flags[1].x {
            payload.last = item;
        } else {
            payload.items[2] = item;
        }
        payload.grid[id.x] = payload.grid[lanes];
        if payload.last.flags[0].y {
            return id;
        }
    }
    return vec3(0u);
}

struct Vertex {
    @builtin(position) position: vec4f,
    @location(0) shade: vec2h,
}

struct Primitive {
    @builtin(line_indices) indices: vec2u,
}

struct Mesh {
    @builtin(vertices) vertices: array<Vertex, 256>,
    @builtin(primitives) primitives: array<Primitive, 256>,
    @builtin(vertex_count) vertex_count: u32,
    @builtin(primitive_count) primitive_count: u32,
}

var<workgroup> mesh: Mesh;

@mesh(mesh) @payload(payload) @workgroup_size(1)
fn build(@builtin(workgroup_id) id: vec3u) {
    let whole = payload;
    var weight = whole.grid[id.x][id.y];
    for (var i = 0u; is_lit(vec3(weight)); i++) {
        if i == id.z {
            weight += weigh(payload.last, i);
        } else {
            weight += weigh(payload.items[i], id.y);
        }
        mesh.vertices[i] = Vertex(vec4(weight), payload.items[i].turn[2]);
        mesh.vertex_count = i;
    }
    mesh.primitive_count = id.x;
}
