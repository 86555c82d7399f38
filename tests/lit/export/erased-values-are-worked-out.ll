; A debugger is told how to work out what was erased, with the bits above a narrow value set right.
; RUN: %opt -passes=lv-optimize -S %s | FileCheck %s

; CHECK-LABEL: @erased(
; CHECK-NEXT: #dbg_value(i32 %x, [[V:![0-9]+]], !DIExpression(DW_OP_plus_uconst, 5, DW_OP_stack_value)
; CHECK-NEXT: #dbg_value(!DIArgList(i32 %x, i32 %y), [[V]], !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_plus_uconst, 5, DW_OP_LLVM_arg, 1, DW_OP_mul, DW_OP_stack_value)
; CHECK-NEXT: #dbg_value(i32 %x, [[V]], !DIExpression(DW_OP_constu, 4294967295, DW_OP_and, DW_OP_constu, 3, DW_OP_shr, DW_OP_stack_value)
; CHECK-NEXT: #dbg_value(i32 %x, [[V]], !DIExpression(DW_OP_constu, 32, DW_OP_shl, DW_OP_constu, 32, DW_OP_shra, DW_OP_constu, 18446744073709551614, DW_OP_div, DW_OP_stack_value)
; CHECK-NEXT: #dbg_value(i32 poison, [[V]], !DIExpression()
; CHECK-NEXT: #dbg_declare(ptr %p, {{![0-9]+}}, !DIExpression(DW_OP_constu, 8, DW_OP_minus)
; CHECK-NEXT: #dbg_declare(ptr poison, {{![0-9]+}}, !DIExpression()
; CHECK-NEXT: ret void
define void @erased(i32 %x, i32 %y, ptr %p, i64 %i) !dbg !3 {
  %sum = add i32 %x, 5
    #dbg_value(i32 %sum, !5, !DIExpression(), !9)
  %product = mul i32 %sum, %y
    #dbg_value(i32 %product, !5, !DIExpression(), !9)
  %shifted = lshr i32 %x, 3
    #dbg_value(i32 %shifted, !5, !DIExpression(), !9)
  %quotient = sdiv i32 %x, -2
    #dbg_value(i32 %quotient, !5, !DIExpression(), !9)
  %unsigned = udiv i32 %x, 3
    #dbg_value(i32 %unsigned, !5, !DIExpression(), !9)
  %field = getelementptr i8, ptr %p, i64 -8
    #dbg_declare(ptr %field, !6, !DIExpression(), !9)
  %element = getelementptr i32, ptr %p, i64 %i
    #dbg_declare(ptr %element, !7, !DIExpression(), !9)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "erased", file: !1, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "v", scope: !3, type: !8)
!6 = !DILocalVariable(name: "field", scope: !3, type: !8)
!7 = !DILocalVariable(name: "element", scope: !3, type: !8)
!8 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!9 = !DILocation(line: 1, scope: !3)
