// args[bare]: -T lib_6_3 -DSHADERS
// args[subobjects]: -T lib_6_3 -DSHADERS -DSUBOBJECTS
// args[helper]: -T lib_6_3 -DHELPER
// args[no-register]: -T lib_6_3 -DNO_REGISTER
#ifdef SUBOBJECTS
GlobalRootSignature everywhere = {"DescriptorTable(UAV(u0)), SRV(t0), SRV(t5)"};
LocalRootSignature perObject = {"RootConstants(num32BitConstants=4, b1)"};
LocalRootSignature perMiss = {"SRV(t1)"};
TriangleHitGroup solid = {"cutout", "lit"};
SubobjectToExportsAssociation binding = {"perObject", "solid"};
RaytracingShaderConfig sizes = {16, 8};
RaytracingPipelineConfig depth = {1};
#endif

struct Color { float4 value; };
float4 tint(uint index);

#ifdef SHADERS
RWTexture2D<float4> image : register(u0);
RaytracingAccelerationStructure scene : register(t0);
cbuffer Material : register(b1) { float4 base; };
StructuredBuffer<float4> gradient : register(t1);

[shader("raygeneration")] void start() {
  RayDesc ray = {0, 0, 0, 0, 0, 0, 1, 100};
  Color color = {0, 0, 0, 0};
  TraceRay(scene, 0, 255, 0, 0, 0, ray, color);
  image[DispatchRaysIndex().xy] = color.value;
}
[shader("anyhit")] void cutout(inout Color c, BuiltInTriangleIntersectionAttributes a) { c.value.a = base.x; }
[shader("closesthit")] void lit(inout Color c, BuiltInTriangleIntersectionAttributes a) { c.value = base * tint(PrimitiveIndex()); }
[shader("miss")] void sky(inout Color c) { c.value = gradient[0]; }
#endif

#ifdef HELPER
StructuredBuffer<float4> palette : register(t5);
StructuredBuffer<float4> unreached : register(t6);
export float4 tint(uint index) { return palette[index]; }
export float4 other() { return unreached[0]; }
#endif

#ifdef NO_REGISTER
StructuredBuffer<float4> floating;
[shader("miss")] void lost(inout Color c) { c.value = floating[0]; }
#endif
