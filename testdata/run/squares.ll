; Each of four threads squares a float of t0 into u0, as a front end might write it: not yet valid DXIL.
target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResRet.f32 = type { float, float, float, float, i32 }
%struct.Bytes = type { i32 }

define internal <2 x float> @square(<2 x float> %x) {
  %y = fmul <2 x float> %x, %x
  ret <2 x float> %y
}

define void @main() {
  %in = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 0, i32 0, i32 0, i1 false)
  %out = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  %id = call i32 @dx.op.threadId.i32(i32 93, i32 0)
  %offset = shl i32 %id, 2
  %loaded = call %dx.types.ResRet.f32 @dx.op.bufferLoad.f32(i32 68, %dx.types.Handle %in, i32 %offset, i32 undef)
  %x = extractvalue %dx.types.ResRet.f32 %loaded, 0
  %pair = insertelement <2 x float> zeroinitializer, float %x, i32 1
  %squares = call <2 x float> @square(<2 x float> %pair)
  %y = extractelement <2 x float> %squares, i32 1
  call void @dx.op.bufferStore.f32(i32 69, %dx.types.Handle %out, i32 %offset, i32 undef, float %y, float undef, float undef, float undef, i8 1)
  ret void
}

declare i32 @dx.op.threadId.i32(i32, i32) nounwind readnone
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1) nounwind readonly
declare %dx.types.ResRet.f32 @dx.op.bufferLoad.f32(i32, %dx.types.Handle, i32, i32) nounwind readonly
declare void @dx.op.bufferStore.f32(i32, %dx.types.Handle, i32, i32, float, float, float, float, i8) nounwind

!dx.version = !{!0}
!dx.valver = !{!1}
!dx.shaderModel = !{!2}
!dx.resources = !{!3}
!dx.entryPoints = !{!6}

!0 = !{i32 1, i32 0}
!1 = !{i32 1, i32 8}
!2 = !{!"cs", i32 6, i32 0}
!3 = !{!{!4}, !{!5}, null, null}
!4 = !{i32 0, %struct.Bytes* undef, !"In", i32 0, i32 0, i32 1, i32 11, i32 0, null}
!5 = !{i32 0, %struct.Bytes* undef, !"Out", i32 0, i32 0, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!6 = !{void ()* @main, !"main", null, !3, !{i32 4, !{i32 4, i32 1, i32 1}}}
