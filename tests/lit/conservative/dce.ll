; RUN: %opt -passes='lv-dce<conservative>' -S %s | FileCheck %s

declare i1 @again()

; CHECK-LABEL: @every_pure_kind(
; CHECK-NEXT: %live = sub
; CHECK-NEXT: ret i32 %live
define i32 @every_pure_kind(i32 %x, ptr %p, double %f, <2 x i32> %v) {
  %live = sub i32 0, %x
  %sum = add nsw i32 %live, 1
  %quotient = sdiv i32 %sum, %x
  %cast = zext i32 %quotient to i64
  %gep = getelementptr inbounds i8, ptr %p, i64 %cast
  %test = icmp eq ptr %gep, null
  %choice = select i1 %test, double %f, double 1.0
  %product = fmul fast double %choice, %f
  %lane = extractelement <2 x i32> %v, i32 0
  %pair = insertvalue { i32, double } poison, i32 %lane, 0
  ret i32 %live
}

; The loop may never end, so it stays.
; CHECK-LABEL: @dead_cycle(
; CHECK: loop:
; CHECK-NEXT: br i1 %c, label %loop, label %end
define void @dead_cycle(i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @salvage(
; CHECK-NEXT: #dbg_value(i32 %x, !{{[0-9]+}}, !DIExpression(DW_OP_plus_uconst, 4, DW_OP_constu, 3, DW_OP_mul, DW_OP_stack_value)
; CHECK-NEXT: ret void
define void @salvage(i32 %x) !dbg !3 {
  %sum = add i32 %x, 4
  %product = mul i32 %sum, 3
    #dbg_value(i32 %product, !4, !DIExpression(), !5)
  ret void
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "a.c", directory: "/")
!3 = distinct !DISubprogram(name: "salvage", file: !2, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocalVariable(name: "v", scope: !3, type: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed))
!5 = !DILocation(line: 1, scope: !3)
