; RUN: %opt -passes=lv-promote -S %s | FileCheck %s --implicit-check-not=dbg_declare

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
