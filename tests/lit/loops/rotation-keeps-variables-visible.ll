; RUN: %opt -passes=lv-rotate -S %s | FileCheck %s
; The body is the new header, so it is told where the counter is.

; CHECK: #dbg_value(i32 %{{[^,]*}}, [[I:![0-9]+]],
; CHECK: {{^}}body:
; CHECK-NEXT: %[[JOINED:.*]] = phi i32
; CHECK-NEXT: #dbg_value(i32 %[[JOINED]], [[I]],
; CHECK-NEXT: store volatile i32 %[[JOINED]]
define void @count(ptr %p, i32 %n) !dbg !3 {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
    #dbg_value(i32 %i, !5, !DIExpression(), !7)
  %more = icmp slt i32 %i, %n, !dbg !7
  br i1 %more, label %body, label %done, !dbg !7
body:
  store volatile i32 %i, ptr %p, !dbg !7
  %next = add i32 %i, 1, !dbg !7
  br label %head, !dbg !7
done:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "count.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "count", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "i", scope: !3, file: !1, line: 2, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 2, scope: !3)
