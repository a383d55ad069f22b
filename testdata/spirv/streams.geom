#version 450
layout(triangles, invocations = 2) in;
layout(points, max_vertices = 6) out;
layout(location = 1) in vec2 uvs[];
layout(stream = 0, location = 1) out vec2 uv;
layout(stream = 1, location = 2) out dvec3 wide;

void main() {
    for (int i = 0; i < 3; i++) {
        uv = uvs[i];
        EmitStreamVertex(0);
        wide = dvec3(gl_in[i].gl_Position.xy, gl_PrimitiveIDIn);
        EmitStreamVertex(1);
    }
}
