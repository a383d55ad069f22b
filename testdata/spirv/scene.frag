#version 450
layout(location = 1, component = 3) in float fog;
layout(location = 1, component = 0) in vec2 uv;
layout(location = 4) flat in int index;
layout(location = 5) in mat2 basis;
layout(location = 1) out vec4 color;
layout(set = 1, binding = 2) uniform sampler2D images[2];
layout(set = 1, binding = 3) uniform sampler2DShadow shadow;
layout(set = 1, binding = 9) uniform sampler2D unused;

float opacity() {
    for (int i = 0; i < index; i++) if (i == 3) discard;
    return basis[index & 1].y;
}

void main() {
    color = vec4(textureLod(images[1], uv, 0).r, fog + textureLod(shadow, vec3(uv, 0.5), 0), gl_FragCoord.w, opacity());
}
