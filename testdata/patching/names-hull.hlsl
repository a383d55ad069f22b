// args: -T hs_6_0 -E main
struct secret_factors { float secret_edges[3] : SV_TessFactor; float secret_inside : SV_InsideTessFactor; };
struct secret_point { float4 secret_position : POSITION; };
static float secret_state[4];
void secret_fill(inout float secret_array[4], uint secret_index) { secret_array[secret_index] = 2; }
secret_factors secret_constants(uint secret_id : SV_PrimitiveID) {
  secret_fill(secret_state, secret_id);
  secret_factors secret_out = { { 1, 1, 1 }, secret_state[secret_id / 2] };
  return secret_out;
}
[domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)]
[patchconstantfunc("secret_constants")]
secret_point main(InputPatch<secret_point, 3> secret_in, uint secret_i : SV_OutputControlPointID) { return secret_in[secret_i]; }
