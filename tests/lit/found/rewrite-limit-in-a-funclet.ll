; A block past the rewrite limit stays, so the pad whose token it uses must stay too.
; RUN: env LV_REWRITE_LIMIT=2 %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: env LV_REWRITE_LIMIT=3 %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: env LV_REWRITE_LIMIT=4 %opt -passes=lv-pipeline -S %s | FileCheck %s

; CHECK: @f(
; CHECK-NOT: poison
declare void @g()
declare void @n() nounwind
declare i32 @__CxxFrameHandler3(...)
define void @f() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @n() to label %ok unwind label %cs
ok:
  ret void
cs:
  %s = catchswitch within none [label %h] unwind to caller
h:
  %p = catchpad within %s [ptr null, i32 64, ptr null]
  br label %h2
h2:
  call void @g() ["funclet"(token %p)]
  br label %h3
h3:
  catchret from %p to label %after
after:
  call void @g()
  ret void
}
