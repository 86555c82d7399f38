; A callee's variables show the arguments, and what was folded away.
; RUN: %opt -passes=lv-inline -S %s | FileCheck %s

; CHECK-LABEL: @outer(
; CHECK-NEXT: #dbg_value(i32 %y, [[Y:![0-9]+]],
; CHECK-NEXT: #dbg_value(i32 20, [[X:![0-9]+]], !DIExpression(), [[AT:![0-9]+]])
; CHECK-NEXT: #dbg_value(i32 21, [[X]], !DIExpression(), [[AT]])
; CHECK-NEXT: #dbg_value(i32 21, [[Y]],
; CHECK-NEXT: ret i32 21
; CHECK: [[AT]] = !DILocation(line: 2, {{.*}}inlinedAt:
define i32 @outer(i32 %y) !dbg !8 {
    #dbg_value(i32 %y, !9, !DIExpression(), !10)
  %result = call i32 @inner(i32 20), !dbg !10
    #dbg_value(i32 %result, !9, !DIExpression(), !10)
  ret i32 %result, !dbg !10
}

define internal i32 @inner(i32 %x) !dbg !3 {
    #dbg_value(i32 %x, !5, !DIExpression(), !7)
  %next = add i32 %x, 1, !dbg !7
    #dbg_value(i32 %next, !5, !DIExpression(), !7)
  ret i32 %next, !dbg !7
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "inner.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "inner", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "x", scope: !3, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 2, scope: !3)
!8 = distinct !DISubprogram(name: "outer", file: !1, line: 5, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!9 = !DILocalVariable(name: "y", scope: !8, type: !6)
!10 = !DILocation(line: 6, scope: !8)
