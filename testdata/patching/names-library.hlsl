// args: -T lib_6_3
// args[sm66]: -T lib_6_6
struct Item { float value; };
struct secret_payload { float secret_distance; uint secret_hits; };
RaytracingAccelerationStructure scene : register(t0);
RWStructuredBuffer<Item> items : register(u0);
static const float secret_table[4] = {1, 5, 7, 2};
void secret_count(inout secret_payload secret_in) { secret_in.secret_hits += 1; }
export float scale(float secret_by, inout Item secret_item) { secret_item.value += 1; return secret_by * secret_item.value; }
[shader("raygeneration")] void cast() {
  RayDesc secret_ray = { float3(0, 0, 0), 0, float3(0, 0, 1), secret_table[DispatchRaysIndex().x] };
  secret_payload secret_local = { 0, 0 };
  TraceRay(scene, 0, 255, 0, 1, 0, secret_ray, secret_local);
  secret_count(secret_local);
  items[secret_local.secret_hits].value = secret_local.secret_distance;
}
