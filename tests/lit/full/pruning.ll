; RUN: %opt -passes=lv-thread -S %s -o %t && FileCheck %s < %t
; RUN: %judged
; RUN: %opt -passes='lv-thread<conservative>' -S %s %unchanged

declare void @see(...)

; What the branch told stays known.
; CHECK-LABEL: @branch_to_unreachable(
; CHECK: [[HOLDS:%.*]] = xor i1 %large, true
; CHECK-NEXT: call void @llvm.assume(i1 [[HOLDS]])
; CHECK-NEXT: ret i8 %x
define i8 @branch_to_unreachable(i8 %x) {
  %large = icmp ugt i8 %x, 200
  br i1 %large, label %never, label %always
never:
  unreachable
always:
  ret i8 %x
}

; CHECK-LABEL: @cases_that_cannot_be_or_add_nothing(
; CHECK: switch i8 %even, label %other [
; CHECK-NEXT: i8 2, label %two
; CHECK-NEXT: i8 4, label %four
; CHECK-NEXT: ]
; CHECK-NOT: i32 1)
define i8 @cases_that_cannot_be_or_add_nothing(i8 %x) {
entry:
  %even = and i8 %x, 6
  switch i8 %even, label %other [ i8 1, label %odd
                                  i8 2, label %two
                                  i8 4, label %four
                                  i8 6, label %other
                                  i8 8, label %odd ]
odd:
  call void (...) @see(i32 1)
  br label %other
two:
  call void (...) @see(i32 2)
  br label %other
four:
  ret i8 4
other:
  %way = phi i8 [ 0, %entry ], [ 0, %entry ], [ 1, %odd ], [ 2, %two ]
  ret i8 %way
}

; CHECK-LABEL: @single_case(
; CHECK: [[OTHER:%.*]] = icmp ne i2 %x, 1
; CHECK-NEXT: br i1 [[OTHER]], label %other, label %one
define i8 @single_case(i2 %x) {
  switch i2 %x, label %other [ i2 1, label %one ]
one:
  ret i8 1
other:
  ret i8 2
}

; CHECK-LABEL: @two_cases_and_no_default(
; CHECK: [[ZERO:%.*]] = icmp eq i2 %x, 0
; CHECK-NEXT: br i1 [[ZERO]], label %zero, label %one
; CHECK-NOT: unreachable
define i8 @two_cases_and_no_default(i2 %x) {
  switch i2 %x, label %never [ i2 1, label %one
                               i2 0, label %zero ]
zero:
  ret i8 7
one:
  ret i8 9
never:
  unreachable
}

; A jump table would need a range check without it.
; CHECK-LABEL: @three_cases_keep_their_default(
; CHECK: switch i2 %x, label %never
define i8 @three_cases_keep_their_default(i2 %x) {
  switch i2 %x, label %never [ i2 0, label %zero
                               i2 1, label %one
                               i2 2, label %two ]
zero:
  ret i8 7
one:
  ret i8 9
two:
  ret i8 3
never:
  unreachable
}

; CHECK-LABEL: @a_latch_keeps_its_loop(
; CHECK: br i1 {{.*}}, label %loop, label %done, !llvm.loop
define void @a_latch_keeps_its_loop() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  call void (...) @see(i8 %i)
  %next = add i8 %i, 1
  switch i8 %next, label %loop [ i8 3, label %done ], !llvm.loop !0
done:
  ret void
}

; CHECK-LABEL: @weights_stay_with_their_cases(
; CHECK: ], !prof
define i8 @weights_stay_with_their_cases(i2 %x) {
  switch i2 %x, label %other [ i2 1, label %one ], !prof !1
one:
  ret i8 1
other:
  ret i8 2
}

!0 = distinct !{!0}
!1 = !{!"branch_weights", i32 1, i32 9}
