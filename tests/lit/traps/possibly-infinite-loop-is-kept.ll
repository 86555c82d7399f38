; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; Without mustprogress a loop may run forever, so it stays even when it
; computes nothing that is used.
declare void @after()

; CHECK-LABEL: @never_exits(
; CHECK-NOT: {{ret void|unreachable}}
; CHECK: br label
; CHECK-NOT: {{ret void|unreachable}}
; CHECK: {{^[}]$}}
define void @never_exits() {
  br label %spin
spin:
  br label %spin
}

; CHECK-LABEL: @may_not_exit(
; CHECK: {{br i1|switch}}
define void @may_not_exit(i32 %seed) {
entry:
  br label %loop
loop:
  %v = phi i32 [ %seed, %entry ], [ %square, %loop ]
  %square = mul i32 %v, %v
  %stop = icmp eq i32 %square, 0
  br i1 %stop, label %exit, label %loop
exit:
  call void @after()
  ret void
}
