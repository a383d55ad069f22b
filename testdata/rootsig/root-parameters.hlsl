// args[sm62]: -T cs_6_2 -E main -enable-16bit-types -Qstrip_reflect
// args[sm66]: -T cs_6_6 -E main -enable-16bit-types -Qstrip_reflect
cbuffer Indexed : register(b0) { uint4 rows[3]; };
// The last member that is read ends at byte 28, 10, 24 and 8.
cbuffer Floats : register(b1) { float4 skipped; float3 color; float unread; };
cbuffer Halves : register(b2) { half4 skipped_halves; half fifth; };
cbuffer Doubles : register(b3) { double2 skipped_doubles; double third; };
cbuffer Spaced : register(b1, space1) { uint2 pair; };
StructuredBuffer<float> measured : register(t0);
ByteAddressBuffer plain : register(t1);
RWByteAddressBuffer result : register(u0);

[numthreads(3, 1, 1)]
void main(uint i : SV_GroupIndex) {
  uint count, stride, bytes;
  measured.GetDimensions(count, stride);
  result.GetDimensions(bytes);
  result.Store4(16 * i, uint4(rows[i].x + pair.y, count + bytes, plain.Load(4 * i), color.z + fifth + third));
}
