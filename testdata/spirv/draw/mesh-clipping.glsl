// A mesh shader that writes components and array elements apart, and clips.
// set groups: 1
// set tolerance: 1e-5

#version 460
#extension GL_EXT_mesh_shader : require

// stage mesh
layout(local_size_x = 2) in;
layout(triangles, max_vertices = 8, max_primitives = 4) out;
out gl_MeshPerVertexEXT { vec4 gl_Position; float gl_ClipDistance[2]; } gl_MeshVerticesEXT[];
layout(location = 0) out vec2 lists[][2];
layout(location = 3) perprimitiveEXT flat out ivec2 keys[];
void main() {
    SetMeshOutputsEXT(3, 1);
    for (uint k = gl_LocalInvocationID.x; k < 3; k += 2) {
        vec2 uv = vec2(k & 1, k >> 1) * 2.0;
        gl_MeshVerticesEXT[k].gl_Position.zw = vec2(0.0, 1.0);
        gl_MeshVerticesEXT[k].gl_Position.xy = uv * 2.0 - 1.0;
        for (int side = 0; side < 2; side++) { gl_MeshVerticesEXT[k].gl_ClipDistance[side] = 0.7 - uv[side]; lists[k][side] = uv + side; }
    }
    keys[0][gl_LocalInvocationID.x] = 5 + int(gl_LocalInvocationID.x);
    gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
}

// stage frag
layout(location = 0) in vec2 list[2];
layout(location = 3) perprimitiveEXT flat in ivec2 key;
layout(location = 0) out vec4 target;
void main() { target = vec4(list[int(gl_FragCoord.x) % 2], key); }
