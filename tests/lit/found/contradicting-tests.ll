; Where the tests on the way to an edge contradict each other, the edge may be threaded either way. The checker
; must accept whichever test the solver believes.
; RUN: %opt -passes=lv-thread -S %s | FileCheck %s
; RUN: %opt -passes=lv-optimize -disable-output %s

declare void @use(i32)

; CHECK-LABEL: @two_tests(
; CHECK-NOT: br label %join
define void @two_tests(i1 %c) {
entry:
  br i1 %c, label %again, label %join
again:
  br i1 %c, label %join, label %never
never:
  br label %join
join:
  br i1 %c, label %yes, label %no
yes:
  call void @use(i32 1)
  ret void
no:
  ret void
}

; CHECK-LABEL: @a_test_and_a_select(
; CHECK-NOT: br label %join
define void @a_test_and_a_select(i128 %x) {
entry:
  %wide = icmp ne i128 %x, 0
  %c = select i1 %wide, i1 false, i1 false
  br i1 %c, label %never, label %join
never:
  br label %join
join:
  br i1 %c, label %yes, label %no
yes:
  call void @use(i32 1)
  ret void
no:
  ret void
}
