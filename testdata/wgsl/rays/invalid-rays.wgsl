// A ray that Direct3D leaves undefined is not traced. Only the first and the last of these are valid.
// set scene: instance triangles 0 0 2  4 0 2  0 4 2
// set tolerance: 1e-6

enable wgpu_ray_query;

@group(0) @binding(0) var scene: acceleration_structure;
// in rays: u32 0 255     f32 0 9           1 1 0 _           0 0 1 _
// in rays: u32 0 255     f32 -1 9          1 1 0 _           0 0 1 _
// in rays: u32 0 255     f32 9 1           1 1 0 _           0 0 1 _
// in rays: u32 0 255     f32 0x7fc00000 9  1 1 0 _           0 0 1 _
// in rays: u32 0 255     f32 0 0xffc00000  1 1 0 _           0 0 1 _
// in rays: u32 0 255     f32 0 9           1 0x7f800001 0 _  0 0 1 _
// in rays: u32 0 255     f32 0 9           1 1 0 _           0x7fc00000 0 1 _
// in rays: u32 0x3 255   f32 0 9           1 1 0 _           0 0 1 _
// in rays: u32 0x81 255  f32 0 9           1 1 0 _           0 0 1 _
// in rays: u32 0x30 255  f32 0 9           1 1 0 _           0 0 1 _
// in rays: u32 0x300 255 f32 0 9           1 1 0 _           0 0 1 _
// in rays: u32 0x221 255 f32 0 0x7f800000  1 1 0 _           0 0 1 _
@group(0) @binding(1) var<storage> rays: array<RayDesc>;
// out out: 2 0*10 2
@group(0) @binding(2) var<storage, read_write> out: array<f32>;

@compute @workgroup_size(12)
fn main(@builtin(local_invocation_index) id: u32) {
    var query: ray_query;
    rayQueryInitialize(&query, scene, rays[id]);
    while rayQueryProceed(&query) {}
    out[id] = rayQueryGetCommittedIntersection(&query).t;
}
