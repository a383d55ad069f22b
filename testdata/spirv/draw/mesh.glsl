// A mesh shader with values for each vertex and each primitive, on two layers.
// set groups: 2
// set layers: 2
// set flip-y:
// set tolerance: 1e-5

#version 460
#extension GL_EXT_mesh_shader : require

// stage mesh
layout(local_size_x = 4) in;
layout(triangles, max_vertices = 4, max_primitives = 2) out;
layout(location = 0) out vec2 uvs[];
layout(location = 2) perprimitiveEXT out float shades[];
void main() {
    uint id = gl_LocalInvocationIndex;
    SetMeshOutputsEXT(4, 2);
    vec2 uv = vec2(id & 1, id >> 1);
    uvs[id] = uv;
    gl_MeshVerticesEXT[id].gl_Position = vec4(uv * vec2(0.83, 1.41) + vec2(gl_WorkGroupID.x - 0.93, -0.9), 0.0, 1.0);
    if (id < 2) {
        gl_PrimitiveTriangleIndicesEXT[id] = uvec3(0, 1, 2) + id;
        shades[id] = 5.0 + id + gl_NumWorkGroups.x;
        gl_MeshPrimitivesEXT[id].gl_PrimitiveID = int(20 + id);
        gl_MeshPrimitivesEXT[id].gl_Layer = int(id ^ gl_WorkGroupID.x);
    }
}

// stage frag
layout(location = 2) perprimitiveEXT in float shade;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 target;
void main() { target = vec4(uv, shade, gl_PrimitiveID + 100 * int(gl_FrontFacing)); }
