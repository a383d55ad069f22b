; Every kind of debug node, with fields out of order and left out.

define void @f(float %x) {
  call void @llvm.dbg.value(metadata float %y, i64 0, metadata !10, metadata !DIExpression(DW_OP_bit_piece, 0, 32)), !dbg !11
  %y = fadd float %x, 1.0, !dx.precise !{i32 1}, !dbg !DILocation(scope: !9, line: 4)
  call void @llvm.dbg.value(metadata float 2.0, i64 0, metadata !10, metadata !DIExpression()), !dbg !11
  ret void
}

declare void @llvm.dbg.value(metadata, i64, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!others = !{!12, !13, !14, !15, !16, !17, !18, !19, !20, !21, !22, !23, !24}
!0 = distinct !DICompileUnit(file: !2, language: DW_LANG_C_plus_plus, subprograms: !{!3}, dwoId: 4294967295, producer: "")
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "C:\5Cshaders\a.hlsl", directory: "")
!3 = !DISubprogram(name: "f", type: !4, function: void (float)* @f, flags: DIFlagPrototyped | 3 | 65536, virtuality: 2, file: !2)
!4 = !DISubroutineType(types: !{null, !5})
!5 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!6 = !DICompositeType(tag: DW_TAG_class_type, name: "S", elements: !{!7}, identifier: "_S", runtimeLang: 999)
!7 = !DIDerivedType(tag: 13, scope: !6, baseType: null, offset: 64, flags: DIFlagProtected, extraData: i32 1)
!8 = distinct !DILexicalBlock(scope: !3, column: 3)
!9 = !DILexicalBlockFile(scope: !8, discriminator: 0)
!10 = !DILocalVariable(tag: DW_TAG_arg_variable, name: "x", scope: !3, type: !5)
!11 = !DILocation(line: 3, column: 65535, scope: !8, inlinedAt: !DILocation(scope: !3))
!12 = !GenericDINode(tag: 30000, header: "h", operands: {!6, null, !"s"})
!13 = !DISubrange(count: -1, lowerBound: -9223372036854775807)
!14 = !DIEnumerator(value: -2, name: "")
!15 = !DIBasicType(tag: DW_TAG_unspecified_type, encoding: 200)
!16 = !DINamespace(scope: null, name: "n")
!17 = !DITemplateTypeParameter(type: !5)
!18 = !DITemplateValueParameter(tag: DW_TAG_GNU_template_parameter_pack, value: i32 4)
!19 = !DIGlobalVariable(name: "g", isLocal: true)
!20 = !DILocalVariable(tag: DW_TAG_auto_variable, scope: !3)
!21 = !{!DIExpression(DW_OP_deref, 34, 6), !DIExpression(DW_OP_bit_piece, 0, 8, DW_OP_deref), !DIExpression(DW_OP_plus)}
!22 = !DIObjCProperty(name: "p", attributes: 7, type: !5)
!23 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !0, entity: !16)
!24 = !DIModule(scope: null, name: "m", includePath: "/i")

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
