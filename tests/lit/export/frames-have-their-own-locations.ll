; Each inlined call has its own chain of locations, loop ids and assignment ids.
; RUN: %opt -passes=lv-inline -S %s | FileCheck %s

declare i1 @more(ptr)

define internal void @inner() alwaysinline !dbg !10 {
entry:
  %slot = alloca i32, !DIAssignID !13
    #dbg_assign(i1 poison, !11, !DIExpression(), !13, ptr %slot, !DIExpression(), !12)
  br label %loop
loop:
  %again = call i1 @more(ptr %slot), !dbg !12
  br i1 %again, label %loop, label %done, !llvm.loop !14
done:
  ret void
}

define internal void @middle() alwaysinline !dbg !20 {
  call void @inner(), !dbg !21
  ret void
}

define internal void @without_lines() alwaysinline {
  %slot = alloca i64
  call i1 @more(ptr %slot)
  ret void
}

; CHECK-LABEL: define void @outer(
; CHECK-DAG: = alloca i32, align 4, !DIAssignID [[ID1:![0-9]+]]
; CHECK-DAG: = alloca i32, align 4, !DIAssignID [[ID2:![0-9]+]]
; CHECK-DAG: = alloca i64, align 8{{$}}
; CHECK: call i1 @more({{.*}}), !dbg [[FIRST:![0-9]+]]
; CHECK-NEXT: br {{.*}} !llvm.loop [[LOOP1:![0-9]+]]
; CHECK: call i1 @more({{.*}}), !dbg [[SECOND:![0-9]+]]
; CHECK-NEXT: br {{.*}} !llvm.loop [[LOOP2:![0-9]+]]
; CHECK: call i1 @more({{.*}}), !dbg [[THIRD:![0-9]+]]
define void @outer() !dbg !30 {
  call void @middle(), !dbg !31
  call void @inner(), !dbg !31
  call void @without_lines(), !dbg !32
  ret void
}

; CHECK-LABEL: define void @has_no_debug_info(
; CHECK-NOT: {{!dbg|#dbg}}
; CHECK: ret void
define void @has_no_debug_info() {
  call void @inner()
  ret void
}

; CHECK-DAG: [[ID1]] = distinct !DIAssignID()
; CHECK-DAG: [[ID2]] = distinct !DIAssignID()
; CHECK-DAG: [[FIRST]] = !DILocation(line: 11, scope: {{.*}}, inlinedAt: [[IN_MIDDLE:![0-9]+]])
; CHECK-DAG: [[IN_MIDDLE]] = distinct !DILocation(line: 21, scope: {{.*}}, inlinedAt: [[IN_OUTER:![0-9]+]])
; CHECK-DAG: [[IN_OUTER]] = distinct !DILocation(line: 31, scope: {{![0-9]+}})
; CHECK-DAG: [[SECOND]] = !DILocation(line: 11, scope: {{.*}}, inlinedAt: [[AGAIN:![0-9]+]])
; CHECK-DAG: [[AGAIN]] = distinct !DILocation(line: 31, scope: {{![0-9]+}})
; CHECK-DAG: [[THIRD]] = !DILocation(line: 32, scope: {{![0-9]+}})
; CHECK-DAG: [[LOOP1]] = distinct !{[[LOOP1]], [[FIRST]], {{![0-9]+}}}
; CHECK-DAG: [[LOOP2]] = distinct !{[[LOOP2]], [[SECOND]], {{![0-9]+}}}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !5}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!10 = distinct !DISubprogram(name: "inner", file: !1, type: !3, unit: !0, spFlags: DISPFlagDefinition)
!11 = !DILocalVariable(name: "slot", scope: !10, type: !4)
!12 = !DILocation(line: 11, scope: !10)
!13 = distinct !DIAssignID()
!14 = distinct !{!14, !12, !{!"llvm.loop.mustprogress"}}
!20 = distinct !DISubprogram(name: "middle", file: !1, type: !3, unit: !0, spFlags: DISPFlagDefinition)
!21 = !DILocation(line: 21, scope: !20)
!30 = distinct !DISubprogram(name: "outer", file: !1, type: !3, unit: !0, spFlags: DISPFlagDefinition)
!31 = !DILocation(line: 31, scope: !30)
!32 = !DILocation(line: 32, scope: !30)
