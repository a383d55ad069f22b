// args: -T cs_6_6
// args[sm60]: -T cs_6_0 -Zi -Qembed_debug
// args[half]: -T cs_6_2 -enable-16bit-types
// Each kind of member.

struct Light { float3 color; int kind; };
struct Switches { uint low : 4; int middle : 8; uint high : 20; };
struct Layer { uint depth; };

cbuffer Options : register(b0) {
    bool use_fog;               // 0
    uint light_count;           // 4
    float gain;                 // 8
    int bias;                   // 12
    Light lights[3];            // 16
    float2x3 by_columns;        // 64
    row_major float2x3 by_rows; // 112
    double precise_scale;       // 144
    Switches switches;          // 160
    float4 untouched[2];        // 176
    min16float small[2];        // 208
};
tbuffer Curve : register(t0) { float points[2]; uint gain_steps; };
ConstantBuffer<Layer> layers[2] : register(b2, space1);
RWStructuredBuffer<float4> output : register(u0);

[numthreads(2, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
    float3 color = bias;
    for (uint i = 0; i < light_count; i++)
        color += lights[i].color * lights[i].kind;
    if (use_fog)
        color = sqrt(color) + untouched[1].x;
    output[id * 5] = float4(color * gain, untouched[id].y);
    output[id * 5 + 1] = float4(by_columns[id], by_rows._12);
    output[id * 5 + 2] = float4(by_rows[id], float(precise_scale * (id + 2)));
    output[id * 5 + 3] = float4(switches.low, switches.middle, switches.high, small[id]);
    output[id * 5 + 4] = float4(points[id], gain_steps, layers[NonUniformResourceIndex(id)].depth, layers[1].depth);
}
