// Each reduction and scan, with some lanes not active.

#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require

// in A: i32 -5..6*16
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) buffer R { ivec4 r[]; };
#define SCANS(Op, x) r[o++] = ivec4(subgroup##Op(x), subgroupInclusive##Op(x), subgroupExclusive##Op(x), 0)

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 14 * i;
    int x = a[i];
    if (x == 0) return;
    SCANS(Add, x); SCANS(Mul, x); SCANS(Min, x); SCANS(Max, x); SCANS(Min, uint(x)); SCANS(Max, uint(x));
    SCANS(And, x); SCANS(Or, x); SCANS(Xor, x); SCANS(Add, float(x)); SCANS(Xor, x > 0); SCANS(And, x > -4);
    r[o++] = floatBitsToInt(vec4(subgroupExclusiveMin(float(x)), subgroupInclusiveMax(float(x)), subgroupMul(vec2(x, 2.0))));
}
