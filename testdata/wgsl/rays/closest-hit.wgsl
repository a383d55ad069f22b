// Every member of a committed intersection: for the back of a triangle, for the front of one in a moved and
// stretched instance, and for a miss.
// set scene: instance id 7 hit-group 3 triangles 0 0 5  4 0 5  0 4 5
// set scene: instance id 9 hit-group 5 transform 2 0 0 10  0 4 0 0  0 0 2 1
// set scene: triangles 0 0 9  0 4 9  4 0 9
// set scene: triangles 8 8 1  9 8 1  8 9 1   7 7 1  8 7 1  7 8 1   0 0 1  0 4 1  4 0 1
// set tolerance: 1e-6

enable wgpu_ray_query;

struct Hit {
    indices: array<u32, 7>,
    t: f32,
    barycentrics: vec2f,
    transforms: array<f32, 24>,
}

@group(0) @binding(0) var scene: acceleration_structure;
// in rays: 1 2 0 1  11 4 0 2  -1 -1 0 1
@group(0) @binding(1) var<storage> rays: array<vec4f>;
// out hits: u32 1 7 0 3 0 0 0  f32 5    0.25 0.5    1 0 0  0 1 0  0 0 1  0 0 0    1 0 0  0 1 0  0 0 1  0 0 0
// out hits: u32 1 9 1 5 1 2 1  f32 1.5  0.25 0.125  2 0 0  0 4 0  0 0 2  10 0 1   0.5 0 0  0 0.25 0  0 0 0.5  -5 0 -0.5
// out hits: 0*34
@group(0) @binding(2) var<storage, read_write> hits: array<Hit>;

@compute @workgroup_size(3)
fn main(@builtin(local_invocation_index) id: u32) {
    var query: ray_query;
    rayQueryInitialize(&query, scene, RayDesc(RAY_FLAG_NONE, 0xff, 0.0, 100.0, rays[id].xyz, vec3(0.0, 0.0, rays[id].w)));
    while rayQueryProceed(&query) {}
    let hit = rayQueryGetCommittedIntersection(&query);
    hits[id].indices = array(
        hit.kind, hit.instance_custom_data, hit.instance_index, hit.sbt_record_offset, hit.geometry_index,
        hit.primitive_index, u32(hit.front_face),
    );
    hits[id].t = hit.t;
    hits[id].barycentrics = hit.barycentrics;
    for (var i = 0; i < 12; i++) {
        hits[id].transforms[i] = hit.object_to_world[i / 3][i % 3];
        hits[id].transforms[12 + i] = hit.world_to_object[i / 3][i % 3];
    }
}
