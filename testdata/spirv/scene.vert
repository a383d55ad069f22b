#version 450
layout(location = 2) in vec2 corner;
layout(location = 0) out vec4 unread;
layout(location = 1, component = 0) out vec2 uv;
layout(location = 1, component = 3) out float fog;
layout(location = 4) flat out int index;
layout(location = 5) out mat2 basis;

void main() {
    gl_Position = vec4(corner, 0, 1);
    gl_Position.x += gl_Position.y;
    gl_ClipDistance[0] = corner.x;
    unread = vec4(1);
    uv = corner * 0.5;
    fog = 0.25;
    index = gl_VertexIndex + 100 * gl_InstanceIndex;
    basis = mat2(1, 2, 3, 4);
}
