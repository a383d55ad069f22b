// args: -T as_6_5 -E main
struct secret_payload { float4 secret_color; };
groupshared secret_payload secret_shared;
[numthreads(1, 1, 1)] void main() { secret_shared.secret_color = 1; DispatchMesh(1, 1, 1, secret_shared); }
