; A valid pixel shader with a little of everything, for the edits in edits.tsv.
target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%Bytes = type { i32 }
%Texture = type { <4 x float> }
%Constants = type { <4 x float> }
%Sampler = type { i32 }

define void @main() {
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float 1.0)
  ret void
}

declare void @dx.op.storeOutput.f32(i32, i32, i32, i8, float) #0

attributes #0 = { nounwind }

!llvm.ident = !{!0}
!dx.version = !{!1}
!dx.valver = !{!2}
!dx.shaderModel = !{!3}
!dx.resources = !{!4}
!dx.entryPoints = !{!9}

!0 = !{!"dxil"}
!1 = !{i32 1, i32 0}
!2 = !{i32 1, i32 8}
!3 = !{!"ps", i32 6, i32 0}
!4 = !{!{!5, !6}, null, !{!7}, !{!8}}
!5 = !{i32 0, %Bytes* undef, !"", i32 0, i32 0, i32 1, i32 11, i32 0, null}
!6 = !{i32 1, %Texture* undef, !"", i32 0, i32 5, i32 1, i32 2, i32 0, !{i32 0, i32 9}}
!7 = !{i32 0, %Constants* undef, !"", i32 0, i32 0, i32 1, i32 16, null}
!8 = !{i32 0, %Sampler* undef, !"", i32 0, i32 0, i32 1, i32 0, null} ; sampler
!9 = !{void ()* @main, !"main", !{!{!10, !11}, !{!12}, null}, !4, !13}
!10 = !{i32 0, !"UV", i8 9, i8 0, !{i32 0}, i8 2, i32 1, i8 4, i32 0, i8 0, null}
!11 = !{i32 1, !"TINT", i8 9, i8 0, !{i32 0}, i8 2, i32 1, i8 4, i32 1, i8 0, null}
!12 = !{i32 0, !"SV_Target", i8 9, i8 16, !{i32 0}, i8 0, i32 1, i8 1, i32 0, i8 0, null} ; target
!13 = !{i32 0, i64 16}
