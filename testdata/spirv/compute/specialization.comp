// Specialization constants of each type, set and left at their defaults.

#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require

// in constant0: i32 -7
// in constant1: 2.5
// in constant2: u32 1
// in constant4: u64 81985529216486895
// in constant5: f64 0.1
// in constant6: i16 -300
layout(constant_id = 0) const int whole = 1;
layout(constant_id = 1) const float scale = 1.0;
layout(constant_id = 2) const bool is_on = false;
layout(constant_id = 3) const uint unset = 33;
layout(constant_id = 4) const uint64_t wide = 1;
layout(constant_id = 5) const double fine = 1.0;
layout(constant_id = 6) const int16_t narrow = 1s;
layout(binding = 0) buffer R { uint64_t r[]; };

layout(local_size_x = 1) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 7 * i;
    r[o++] = whole; r[o++] = floatBitsToUint(scale); r[o++] = is_on ? 3 : 4; r[o++] = unset; r[o++] = wide;
    r[o++] = doubleBitsToUint64(fine); r[o++] = narrow;
}
