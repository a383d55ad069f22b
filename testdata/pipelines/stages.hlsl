// args[vs]: -T vs_6_0 -E vs
// args[vs-no-position]: -T vs_6_0 -E vsNoPosition
// args[vs-half-written]: -T vs_6_0 -E vsHalfWritten
// args[vs-rooted]: -T vs_6_0 -E vs -rootsig-define SUITS
// args[hs]: -T hs_6_0 -E hs
// args[ds]: -T ds_6_0 -E ds
// args[ds-four-points]: -T ds_6_0 -E ds -DPOINTS=4
// args[ds-quad]: -T ds_6_0 -E dsQuad
// args[gs]: -T gs_6_0 -E gs
// args[gs-lines]: -T gs_6_0 -E gsLines
// args[ps]: -T ps_6_0 -E ps
// args[ps-swapped]: -T ps_6_0 -E psSwapped
// args[ps-rooted]: -T ps_6_0 -E ps -rootsig-define SUITS
// args[ps-other-root]: -T ps_6_0 -E ps -rootsig-define OTHER
// args[as]: -T as_6_5 -E as
// args[ms]: -T ms_6_5 -E ms
// args[ms-wide]: -T ms_6_5 -E ms -DWORDS=2
#define SUITS "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT), CBV(b0), DescriptorTable(SRV(t3))"
#define OTHER "DescriptorTable(SRV(t3))"
#ifndef POINTS
#define POINTS 3
#endif
#ifndef WORDS
#define WORDS 1
#endif
cbuffer Camera : register(b0) { float4 shift; };
Texture2D albedo : register(t3);
struct Vertex { float4 position : SV_Position; float2 uv : UV; };
struct Triangle { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };
struct Quad { float edges[4] : SV_TessFactor; float inside[2] : SV_InsideTessFactor; };
struct Payload { uint words[WORDS]; };

Vertex vs(float4 at : POSITION) { Vertex v = {at + shift, at.xy}; return v; }
float2 vsNoPosition() : UV { return 1; }
Vertex vsHalfWritten() { Vertex v; v.position = 1; v.uv.x = 1; return v; }

Triangle factors() { Triangle t = {2, 2, 2, 2}; return t; }
[domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)] [patchconstantfunc("factors")]
Vertex hs(InputPatch<Vertex, 3> patch, uint n : SV_OutputControlPointID) { return patch[n]; }
[domain("tri")] Vertex ds(Triangle t, OutputPatch<Vertex, POINTS> patch) { return patch[0]; }
[domain("quad")] Vertex dsQuad(Quad q, OutputPatch<Vertex, 3> patch) { return patch[0]; }

[maxvertexcount(1)] void gs(triangle Vertex v[3], inout PointStream<Vertex> points) { points.Append(v[0]); }
[maxvertexcount(1)] void gsLines(line Vertex v[2], inout PointStream<Vertex> points) { points.Append(v[0]); }

float4 ps(Vertex v) : SV_Target { return albedo[v.uv]; }
float4 psSwapped(float2 uv : UV, float4 position : SV_Position) : SV_Target { return uv.x; }

[numthreads(1, 1, 1)] void as() { Payload p; p.words[0] = 7; DispatchMesh(1, 1, 1, p); }
[numthreads(1, 1, 1)] [outputtopology("triangle")]
void ms(in payload Payload p, out vertices Vertex v[1], out indices uint3 i[1]) {
  SetMeshOutputCounts(1, 1);
  v[0].position = p.words[WORDS - 1];
  v[0].uv = 0;
  i[0] = 0;
}
