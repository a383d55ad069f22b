; Names that need escapes, things with no name, and what only a CPU's linker cares about.
; The byte order mark tells DXC that this is UTF-8.

%word = type i16
%1 = type { %0, %hidden*, %word }
%0 = type <{ i8 }>

@"größe \22x\22\0A" = weak_odr hidden thread_local(initialexec) global %"class.List<int>" zeroinitializer, section "a\01", comdat($group), align 8
@0 = internal global %1 { %0 zeroinitializer, %hidden* null, %word 1 }
@"1st" = extern_weak dllimport global %0
@a$b = available_externally externally_initialized constant i32 1
@-._ = linkonce global void (i32)* @1, comdat

%hidden = type opaque
%"class.List<int>" = type { i32, %link }
%link = type { %"class.List<int>"* }
%unused = type { i1 }

$group = comdat largest
$-._ = comdat any

define protected spir_func void @1(i32 %"a b") unnamed_addr section "code" align 32 !my.note !0 !prof !1 {
"the\5Centry":
  %"7" = add i32 %"a b", 1, !z !0, !\31\20x !1, !prof !1
  br label %"7up"
"7up":
  ret void, !z !1
}

declare cc 11 void @"\01?mangled@@YAXXZ"() #3

!\31\E2\82\AC$ = !{!0, !1}
!list = !{!2}
!list = !{!3, !4}
!0 = !{!"tab\09é", null, !{}, i1 true}
!1 = distinct !{}
!2 = !{!2}
!3 = !{!5, !{}}
!4 = !{!5, !6}
!5 = !{!7}
!6 = !{}
!7 = !{!5, !"cycle"}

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
