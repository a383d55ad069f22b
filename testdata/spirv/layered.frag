#version 450
layout(location = 1) in vec2 uv;
layout(location = 7) in vec3 unwritten;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(uv, unwritten.z, gl_Layer);
}
