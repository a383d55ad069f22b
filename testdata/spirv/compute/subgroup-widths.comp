// Subgroup operations on numbers of 8, 16 and 64 bits.

#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require

// in A: i32 -120..120*16
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) buffer R { int64_t r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 12 * i;
    int8_t x = int8_t(a[i]);
    int16_t y = int16_t(a[i] * 250);
    int64_t z = int64_t(a[i]) << 35;
    r[o++] = subgroupAdd(x); r[o++] = subgroupInclusiveMin(x); r[o++] = subgroupExclusiveMax(uint8_t(x)); r[o++] = subgroupShuffleXor(x, 3);
    r[o++] = subgroupInclusiveAdd(y); r[o++] = subgroupMin(uint16_t(y)); r[o++] = subgroupExclusiveMin(x);
    r[o++] = subgroupInclusiveAdd(z); r[o++] = subgroupMax(z); r[o++] = subgroupExclusiveXor(z);
    r[o++] = int64_t(subgroupAdd(float16_t(a[i]))); r[o++] = int64_t(subgroupInclusiveMax(double(z)));
}
