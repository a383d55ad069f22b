// args: -T lib_6_6 -D NAME=first -D COLOR=float4
// args[second]: -T lib_6_3 -D NAME=second -D COLOR=uint2
// Two builds of this have payloads of one name that differ, and a subobject in common.

#define JOIN(a, b) a##b
#define NAMED(a, b) JOIN(a, b)

struct Payload { COLOR color; };

RaytracingAccelerationStructure scene : register(t0);
RWByteAddressBuffer image : register(u0);

RaytracingPipelineConfig depth = { 2 };
RaytracingShaderConfig NAMED(NAME, _sizes) = { 16, 8 };

[shader("raygeneration")]
void NAMED(NAME, _generate)() {
    Payload payload = (Payload)0;
    TraceRay(scene, 0, 0xff, 0, 1, 0, (RayDesc)0, payload);
    image.Store(0, payload.color.x);
}

[shader("miss")]
void NAMED(NAME, _miss)(inout Payload payload) { payload.color = 1; }
