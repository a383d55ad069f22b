// Scales a buffer, with an include, tabs and a line directive.
#include "include/gain.hlsli"

RWStructuredBuffer<uint> values : register(u0);
cbuffer Settings : register(b0) { uint bias; };

[numthreads(4, 1, 1)]
void main(uint index : SV_DispatchThreadID) {
	uint value = values[index];
	if (value > LIMIT)
		value = gain(value);
#line 100 "generated.hlsl"
	values[index] = value / index + bias;
}
