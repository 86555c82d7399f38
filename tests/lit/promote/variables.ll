; RUN: %opt -passes=lv-promote -S %s | FileCheck %s --implicit-check-not=dbg_declare
target datalayout = "e-f80:128"

; CHECK-LABEL: @each_write_is_shown(
; CHECK-NEXT: #dbg_value(i32 %x, [[PAIR:![0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 0, 32)
; CHECK-NEXT: #dbg_value(i32 5, [[PAIR]], !DIExpression(DW_OP_LLVM_fragment, 32, 32)
; CHECK-NEXT: call void @stop()
; CHECK-NEXT: #dbg_value(i32 6, [[PAIR]], !DIExpression(DW_OP_LLVM_fragment, 32, 32)
; CHECK-NEXT: call void @stop()
; Nothing loads what is copied in, so the old values must not stay.
; CHECK-NEXT: #dbg_value({{.*}} poison, [[PAIR]],
; CHECK: call void @stop()
define void @each_write_is_shown(i32 %x, ptr %p) !dbg !3 {
  %pair = alloca [2 x i32]
    #dbg_declare(ptr %pair, !4, !DIExpression(), !6)
  %second = getelementptr i8, ptr %pair, i64 4
  store i32 %x, ptr %pair
  store i32 5, ptr %second
  call void @stop(), !dbg !6
  store i32 6, ptr %second
  call void @stop(), !dbg !6
  call void @llvm.memcpy.p0.p0.i64(ptr %pair, ptr %p, i64 8, i1 false)
  call void @stop(), !dbg !6
  ret void
}

; CHECK-LABEL: @odd_sizes(
; CHECK-NEXT: #dbg_value(i32 1, [[UNSIZED:![0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 0, 32)
; CHECK-NEXT: #dbg_value(i32 2, [[UNSIZED]], !DIExpression(DW_OP_LLVM_fragment, 32, 32)
; CHECK-NEXT: #dbg_value(ptr %p, {{![0-9]+}}, !DIExpression(DW_OP_deref)
; CHECK-NEXT: #dbg_value(x86_fp80 %x, {{![0-9]+}}, !DIExpression()
define void @odd_sizes(ptr %p, x86_fp80 %x) !dbg !10 {
  %unsized = alloca [2 x i32]
  %indirect = alloca ptr
  %padded = alloca x86_fp80, align 16
    #dbg_declare(ptr %unsized, !11, !DIExpression(), !14)
    #dbg_declare(ptr %indirect, !12, !DIExpression(DW_OP_deref), !14)
    #dbg_declare(ptr %padded, !13, !DIExpression(), !14)
  %second = getelementptr i8, ptr %unsized, i64 4
  store i32 1, ptr %unsized
  store i32 2, ptr %second
  store ptr %p, ptr %indirect
  store x86_fp80 %x, ptr %padded
  call void @stop(), !dbg !14
  ret void
}

declare void @stop()

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "pair.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "each_write_is_shown", file: !1, type: !7, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "pair", scope: !3, type: !5)
!5 = !DIBasicType(name: "pair", size: 64, encoding: DW_ATE_unsigned)
!6 = !DILocation(line: 1, scope: !3)
!7 = !DISubroutineType(types: !{})
!10 = distinct !DISubprogram(name: "odd_sizes", file: !1, type: !7, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocalVariable(name: "unsized", scope: !10, type: !DICompositeType(tag: DW_TAG_array_type, baseType: !15))
!12 = !DILocalVariable(name: "indirect", scope: !10, type: !15)
!13 = !DILocalVariable(name: "padded", scope: !10, type: !DIBasicType(size: 128, encoding: DW_ATE_float))
!14 = !DILocation(line: 2, scope: !10)
!15 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
