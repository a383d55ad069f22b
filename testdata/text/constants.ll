; Numbers at the edges of their spellings, and every kind of aggregate and expression.

@floats = constant [16 x float] [float 0.0, float -0.0, float 0.5, float 1.0e6, float 9999999.0, float 1.0e7,
  float 16777216.0, float 0x3FB99999A0000000, float 0x36A0000000000000, float 0x47EFFFFFE0000000,
  float 0x7FF0000000000000, float 0xFFF0000000000000, float 0x7FF8000000000000, float 0xFFF8000020000000,
  float 0x7FFFFFFFE0000000, float 0.0009765625]
@doubles = constant [14 x double] [double 0.1, double 1.0e-16, double 1.0e-17, double 1.0e22, double 1.0e23,
  double 1.0e100, double -1.234567e-300, double 1.2345678, double 9.999999e-1, double 0.99999999,
  double 0x1, double 0xFFFFF, double 0x7FF0000000000001, double 0xFFF8000000ABCDEF]
@halves = constant <5 x half> <half 1.0, half -0.0, half 0xH7E01, half 0xH1, half 65504.0>
@signalling = constant float 0x7FF0000020000000
@integers = constant { i1, i2, i13, i8, i33, i64, i65, i128, i128, i200 }
  { i1 1, i2 2, i13 -1234, i8 255, i33 4294967296, i64 18446744073709551615, i65 18446744073709551616,
    i128 -170141183460469231731687303715884105728, i128 18446744073709551616, i200 0 }
@text = private unnamed_addr constant [7 x i8] c"a\22\\\00\ff ~"
@bytes = constant [2 x i8] [i8 104, i8 105]
@holes = constant [2 x i8] [i8 1, i8 undef]
@zeros = global { [2 x i32], float*, {} } { [2 x i32] [i32 0, i32 0], float* null, {} {} }
@unknown = global <2 x float> <float undef, float undef>
@packed = global <{ i8, <{}>, <2 x i1> }> <{ i8 1, <{}> <{}>, <2 x i1> <i1 true, i1 false> }>

@shared = addrspace(3) global [4 x float] undef, align 4
@element = constant float addrspace(3)* getelementptr inbounds ([4 x float], [4 x float] addrspace(3)* @shared, i32 0, i32 2)
@generic = constant [4 x float]* addrspacecast ([4 x float] addrspace(3)* @shared to [4 x float]*)
@words = constant i32* bitcast (float* @signalling to i32*)
@sum = constant i32 add nuw nsw (i32 ptrtoint (i32* @sum to i32), i32 4)
@choice = constant i32 select (i1 icmp ult (i32 ptrtoint (i32* @sum to i32), i32 ptrtoint (i32* @choice to i32)), i32 1, i32 2)

!dx.version = !{!900}
!dx.valver = !{!901}
!dx.shaderModel = !{!902}
!dx.entryPoints = !{!903}
!900 = !{i32 1, i32 3}
!901 = !{i32 0, i32 0}
!902 = !{!"lib", i32 6, i32 3}
!903 = !{null, !"", null, null, null}

target triple = "dxil-ms-dx"
target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
