// A geometry shader indexes six vertices, and emits two strips.
// set topology: TrianglesWithAdjacency
// set vertices: 6
// set tolerance: 1e-5

#version 460

// stage vert
layout(location = 0) out Block { vec3 color; float list[2]; } block;
void main() {
    block.color = vec3(gl_VertexIndex, 1.0, 2.0); block.list = float[](gl_VertexIndex * 2.0, 7.0);
    gl_Position = vec4(0.9 * cos(gl_VertexIndex + 0.1), 0.9 * sin(gl_VertexIndex + 0.1), 0.0, 1.0);
}

// stage geom
layout(triangles_adjacency) in;
layout(triangle_strip, max_vertices = 6) out;
layout(location = 0) in Block { vec3 color; float list[2]; } blocks[];
layout(location = 0) out vec4 color;
void main() {
    for (int k = 0; k < gl_in.length(); k++) {
        color = vec4(blocks[k].color, blocks[5 - k].list[k % 2]);
        gl_Position = gl_in[k].gl_Position;
        EmitVertex();
        if (k == 2) EndPrimitive();
    }
}

// stage frag
layout(location = 0) in vec4 color;
layout(location = 0) out vec4 target;
void main() { target = color; }
