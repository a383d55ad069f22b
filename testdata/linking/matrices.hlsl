// args: -T cs_6_0 -D CALLER -D CALLEE
// args[caller]: -T lib_6_3 -D CALLER
// args[callee]: -T lib_6_x -D CALLEE
// Matrices that one library passes to another. DXC 1.8's linker crashes on it, so the reference is one compilation.

struct Body { float mass; float2x3 basis; row_major int2x2 grid[2]; };

void spin(inout Body body, uint which, out float2x2 powers[2], inout bool2x2 marks);
float3x2 flip(float2x3 m);

#ifdef CALLEE
float3x2 flip(float2x3 m) { return transpose(m); }

void spin(inout Body body, uint which, out float2x2 powers[2], inout bool2x2 marks) {
    powers[0] = (float2x2)body.basis;
    powers[1] = mul(powers[0], powers[0]) * body.mass;
    body.grid[which]._21 += body.basis[which].z;
    marks._12 = !marks._21;
}
#endif

#ifdef CALLER
RWStructuredBuffer<float4> output;

[shader("compute")]
[numthreads(2, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
    Body body = { 2, float2x3(1, 2, 3, 4, id, 6), int2x2(7, 8, 9, 10), int2x2(11, 12, 13, 14) };
    float2x2 powers[2];
    bool2x2 marks = { true, false, id, true };
    spin(body, id, powers, marks);
    output[id * 3] = float4(powers[id]);
    output[id * 3 + 1] = float4(body.grid[1]);
    output[id * 3 + 2] = float4(marks) + flip(body.basis)[id].xyxy;
}
#endif
