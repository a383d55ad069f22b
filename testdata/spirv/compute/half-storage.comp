// Values of 16 bits that are only stored, with no arithmetic of that width.

#version 460
#extension GL_EXT_shader_16bit_storage : require

// in u: f16 -8.0..8.0*64
layout(binding = 3) uniform U { float16_t first; f16vec3 second; f16vec2 list[3]; } u;
// in A: i16 -30000..30000*16
layout(binding = 0) readonly buffer A { int16_t a[]; };
layout(binding = 1) buffer R { f16vec2 r[]; };
layout(binding = 2) buffer Shorts { uint16_t shorts[]; };

layout(local_size_x = 9) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    r[i] = f16vec2(vec2(u.list[i % 3]) + vec3(u.second).zy + float(u.first));
    shorts[i] = uint16_t(uint(int(a[i]) * 3));
}
