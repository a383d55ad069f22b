; Equal nodes on a cycle through a distinct node are one node, whichever the cycle is entered by.

define void @main() {
  ret void
}

!first = !{!0, !1, !2}
!0 = !{!2, i32 1}
!1 = !{!2, i32 1}
!2 = distinct !{!1, !0}

!second = !{!3, !4, !5, !6, !7}
!3 = !{!4}
!4 = !{!5, i32 2}
!5 = distinct !{!6, !3}
!6 = !{!7}
!7 = !{!5, i32 2}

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
