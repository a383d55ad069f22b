#version 450
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 4) in;
struct Tight { vec3 v; float f; };
layout(std140, binding = 0) uniform Uniforms { float spaced[2]; layout(row_major) mat2x3 rows; mat2 columns; };
layout(scalar, binding = 1) readonly buffer Inputs { uint16_t h; int8_t b[2]; Tight tight[]; };
layout(binding = 2) buffer Floats { float floats[]; };
layout(binding = 3) buffer Bytes { uint64_t wide; uint8_t bytes[]; };
layout(push_constant) uniform Push { layout(offset = 8) float pushed[2]; };

void main() {
    uint i = gl_LocalInvocationID.x;
    floats[i] = spaced[i & 1];
    floats[4 + i] = rows[i & 1][2];
    floats[8 + i] = (columns * vec2(1, 100))[i & 1];
    floats[12 + i] = tight[i & 1].v.z + tight[1].f + pushed[i >> 1];
    bytes[i + 1] = uint8_t(b[i & 1] / int8_t(2) + int8_t(i));
    if (i == 0) wide = uint64_t(h) << 32 | uint64_t(tight.length() * 100 + gl_NumWorkGroups.y);
}
