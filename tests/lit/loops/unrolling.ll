; RUN: %opt -passes=lv-unroll,lv-pipeline -S %s | FileCheck %s

; CHECK-LABEL: @tests_at_the_top(
; CHECK: store volatile i32 0,
; CHECK-NEXT: #dbg_value(i32 1,
; CHECK-NEXT: store volatile i32 1,
; CHECK-NEXT: #dbg_value(i32 2,
; CHECK-NEXT: ret i32 2
define i32 @tests_at_the_top(ptr %p) !dbg !3 {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
    #dbg_value(i32 %i, !5, !DIExpression(), !7)
  %more = icmp slt i32 %i, 2
  br i1 %more, label %body, label %done
body:
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  br label %head
done:
  ret i32 %i
}

; The PHIs change all at once. Metadata that -g has added does not keep a loop.
; CHECK-LABEL: @swaps(
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 %y
define i32 @swaps(i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %a = phi i32 [ %x, %entry ], [ %b, %loop ]
  %b = phi i32 [ %y, %entry ], [ %a, %loop ]
  %i = phi i8 [ 4, %entry ], [ %next, %loop ]
  %next = add i8 %i, -1
  %is_last = icmp eq i8 %next, 0
  br i1 %is_last, label %done, label %loop, !llvm.loop !10
done:
  ret i32 %a
}

; CHECK-LABEL: @frees_an_array(
; CHECK-NOT: alloca
; CHECK: ret i32 %x
define i32 @frees_an_array(i32 %x) {
entry:
  %array = alloca [3 x i32]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr inbounds i32, ptr %array, i64 %i
  store i32 %x, ptr %element
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  %first = load i32, ptr %array
  ret i32 %first
}

; CHECK-LABEL: @stays(
; CHECK-COUNT-3: phi i32
define void @stays(ptr %p, i32 %n) {
entry:
  br label %long
long:
  %i = phi i32 [ 0, %entry ], [ %i.next, %long ]
  store volatile i32 %i, ptr %p
  %i.next = add i32 %i, 1
  %i.more = icmp ult i32 %i.next, 100
  br i1 %i.more, label %long, label %unknown
unknown:
  %j = phi i32 [ 0, %long ], [ %j.next, %unknown ]
  store volatile i32 %j, ptr %p
  %j.next = add i32 %j, 1
  %j.more = icmp ult i32 %j.next, %n
  br i1 %j.more, label %unknown, label %forbidden
forbidden:
  %k = phi i32 [ 0, %unknown ], [ %k.next, %forbidden ]
  store volatile i32 %k, ptr %p
  %k.next = add i32 %k, 1
  %k.more = icmp ult i32 %k.next, 2
  br i1 %k.more, label %forbidden, label %done, !llvm.loop !8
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
!8 = distinct !{!8, !9}
!9 = !{!"llvm.loop.unroll.disable"}
!10 = distinct !{!10, !7}
