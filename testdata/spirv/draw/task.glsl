// A task shader picks the items to draw, and sends them in a payload of several types.
// set groups: 2
// set tolerance: 1e-5
// in Items: -0.9 -0.9 1 0.1  0.1 -0.8 0 0.2  -0.2 -0.4 1 0.3  0.3 0.2 1 0.4  -0.8 0.1 1 0.5  0.4 -0.9 0 0.6

#version 460
#extension GL_EXT_mesh_shader : require

struct Payload { uint count; vec3 items[3]; bool is_second; };
// stage task
layout(local_size_x = 3) in;
layout(binding = 0) readonly buffer Items { vec4 items[]; };
taskPayloadSharedEXT Payload payload;
void main() {
    if (gl_LocalInvocationIndex == 0) { payload.count = 0; payload.is_second = gl_WorkGroupID.x == 1; }
    barrier();
    vec4 item = items[gl_GlobalInvocationID.x];
    if (item.z > 0.0) payload.items[atomicAdd(payload.count, 1)] = item.xyw;
    barrier();
    EmitMeshTasksEXT(payload.count, 1, 1);
}

// stage mesh
layout(local_size_x = 1) in;
layout(triangles, max_vertices = 3, max_primitives = 1) out;
layout(location = 0) out Block { vec2 color; } blocks[];
taskPayloadSharedEXT Payload payload;
vec3 item() { return payload.items[gl_WorkGroupID.x]; }
void main() {
    SetMeshOutputsEXT(3, 1);
    for (int k = 0; k < 3; k++) {
        gl_MeshVerticesEXT[k].gl_Position = vec4(item().xy + 0.53 * vec2(k & 1, k >> 1), 0.0, 1.0);
        blocks[k].color = vec2(item().z + k, payload.is_second);
    }
    gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
}

// stage frag
layout(location = 0) in Block { vec2 color; } block;
layout(location = 0) out vec4 target;
void main() { target = vec4(block.color, 0.0, 1.0); }
