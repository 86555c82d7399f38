; The copy of a callee takes the counts of its call, and the callee keeps the rest.
; RUN: %opt -passes=lv-inline -S %s | FileCheck %s

declare void @use()

; CHECK: define void @callee() {{.*}}!prof [[LEFT:![0-9]+]]
; CHECK-NEXT: call void @use(), !prof [[CALLS_LEFT:![0-9]+]]
define void @callee() alwaysinline !prof !{!"function_entry_count", i64 1000} {
  call void @use(), !prof !{!"branch_weights", i32 2000}
  ret void
}

; CHECK: define void @caller()
; CHECK: call void @use(), !prof [[CALLS_TAKEN:![0-9]+]]
define void @caller() !prof !{!"function_entry_count", i64 300} {
  call void @callee()
  ret void
}

; CHECK-DAG: [[LEFT]] = !{!"function_entry_count", i64 700}
; CHECK-DAG: [[CALLS_LEFT]] = !{!"branch_weights", i32 1400}
; CHECK-DAG: [[CALLS_TAKEN]] = !{!"branch_weights", i32 600}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"ProfileSummary", !1}
!1 = !{!{!"ProfileFormat", !"InstrProf"}, !{!"TotalCount", i64 1300}, !{!"MaxCount", i64 1000},
       !{!"MaxInternalCount", i64 1}, !{!"MaxFunctionCount", i64 1000}, !{!"NumCounts", i64 2},
       !{!"NumFunctions", i64 2}, !{!"DetailedSummary", !{!{i32 999999, i64 1, i32 2}}}}
