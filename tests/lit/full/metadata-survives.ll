; RUN: %opt -passes=lv-cfg -S %s | FileCheck %s
; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s

declare i1 @again()
declare void @effect(i32)
declare void @quiet() nounwind
declare i32 @personality(...)

; CHECK-LABEL: @loop_id_on_an_empty_latch(
; CHECK: br {{.*}}label %loop{{.*}}, !llvm.loop
define void @loop_id_on_an_empty_latch() {
  br label %loop
loop:
  %more = call i1 @again()
  br i1 %more, label %latch, label %end
latch:
  br label %loop, !llvm.loop !10
end:
  ret void
}

; One branch cannot carry the hints of two loops.
; CHECK-LABEL: @two_loop_ids(
; CHECK-DAG: br {{.*}}label %inner{{.*}}, !llvm.loop
; CHECK-DAG: br label %outer, !llvm.loop
define void @two_loop_ids() {
  br label %outer
outer:
  call void @effect(i32 0)
  br label %inner
inner:
  %more = call i1 @again()
  br i1 %more, label %inner, label %latch, !llvm.loop !11
latch:
  br label %outer, !llvm.loop !12
}

; CHECK-LABEL: @loop_id_on_a_resolved_branch(
; CHECK: call i1 @again()
; CHECK: br {{.*}}label %loop{{.*}}, !llvm.loop
define void @loop_id_on_a_resolved_branch() {
  br label %loop
loop:
  %more = call i1 @again()
  br i1 true, label %loop, label %end, !llvm.loop !13
end:
  ret void
}

; CHECK-LABEL: @weights_follow_a_retargeted_branch(
; CHECK: br i1 %c, label %end, label %side, !prof [[WEIGHTS:![0-9]+]]
define void @weights_follow_a_retargeted_branch(i1 %c) {
  br i1 %c, label %empty, label %side, !prof !{!"branch_weights", i32 3, i32 5}
empty:
  br label %end
side:
  call void @effect(i32 0)
  br label %end
end:
  ret void
}

; CHECK-LABEL: @weights_move_to_the_select(
; CHECK: select i1 %c, i32 %x, i32 %y, !prof [[WEIGHTS]]
define i32 @weights_move_to_the_select(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %yes, label %join, !prof !{!"branch_weights", i32 3, i32 5}
yes:
  br label %join
join:
  %v = phi i32 [ %x, %yes ], [ %y, %entry ]
  ret i32 %v
}

; Whether or not this becomes a switch, it keeps weights.
; CHECK-LABEL: @weighted_chain(
; CHECK: !prof
define void @weighted_chain(i32 %x) {
  %is1 = icmp eq i32 %x, 1
  br i1 %is1, label %one, label %next, !prof !{!"branch_weights", i32 3, i32 5}
next:
  %is2 = icmp eq i32 %x, 2
  br i1 %is2, label %two, label %end, !prof !{!"branch_weights", i32 3, i32 5}
one:
  call void @effect(i32 1)
  ret void
two:
  call void @effect(i32 2)
  ret void
end:
  ret void
}

; CHECK-LABEL: @locations(
; CHECK: call void @quiet(){{.*}}, !dbg [[CALL:![0-9]+]]
; CHECK: add i32 %x, 1{{$}}
; CHECK: select i1 %c, {{.*}}, !dbg
; CHECK: ret i32 {{.*}}, !dbg [[RETURN:![0-9]+]]
define i32 @locations(i1 %c, i32 %x) personality ptr @personality !dbg !3 {
  invoke void @quiet() to label %head unwind label %pad, !dbg !DILocation(line: 1, scope: !3), !prof !{!"branch_weights", i32 3, i32 0}
head:
  br i1 %c, label %yes, label %join, !dbg !DILocation(line: 2, scope: !3)
yes:
  ; Once it runs on both paths, a debugger must not stop on its line.
  %sum = add i32 %x, 1, !dbg !DILocation(line: 3, scope: !3)
  br label %join
join:
  %v = phi i32 [ %sum, %yes ], [ 0, %head ]
  ret i32 %v, !dbg !DILocation(line: 4, scope: !3)
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}

; CHECK-DAG: [[WEIGHTS]] = !{!"branch_weights", i32 3, i32 5}
; CHECK-DAG: [[CALL]] = !DILocation(line: 1,
; CHECK-DAG: [[RETURN]] = !DILocation(line: 4,

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "a.c", directory: "/")
!3 = distinct !DISubprogram(name: "locations", file: !2, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
!10 = distinct !{!10, !{!"llvm.loop.unroll.disable"}}
!11 = distinct !{!11, !{!"llvm.loop.mustprogress"}}
!12 = distinct !{!12, !{!"llvm.loop.unroll.disable"}}
!13 = distinct !{!13, !{!"llvm.loop.unroll.disable"}}
