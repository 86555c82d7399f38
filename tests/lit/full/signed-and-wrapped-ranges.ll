; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s

declare void @use(...)

; CHECK-LABEL: @both_signed_ends(
; CHECK: @use(i1 true, i1 %too_tight)
define void @both_signed_ends(i32 %x) {
  %below = icmp slt i32 %x, 10
  br i1 %below, label %next, label %out
next:
  call void (...) @use()
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %out, label %within
within:
  %fits = icmp ult i32 %x, 10
  %too_tight = icmp ult i32 %x, 9
  call void (...) @use(i1 %fits, i1 %too_tight)
  ret void
out:
  ret void
}

; CHECK-LABEL: @may_be_negative(
; CHECK: @use(i1 %fits)
define void @may_be_negative(i32 %x) {
  %below = icmp slt i32 %x, 10
  br i1 %below, label %within, label %out
within:
  %fits = icmp ult i32 %x, 10
  call void (...) @use(i1 %fits)
  ret void
out:
  ret void
}

; CHECK-LABEL: @range_as_one_test(
; CHECK: @use(i1 true, i1 false)
; CHECK: @use(i1 %unknown)
define void @range_as_one_test(i8 %c) {
  %digit = add i8 %c, -48
  %is_digit = icmp ult i8 %digit, 10
  br i1 %is_digit, label %within, label %out
within:
  %ascii = icmp ult i8 %c, 58
  %space = icmp eq i8 %c, 32
  call void (...) @use(i1 %ascii, i1 %space)
  ret void
out:
  %unknown = icmp ult i8 %c, 48
  call void (...) @use(i1 %unknown)
  ret void
}

; CHECK-LABEL: @every_sum_wraps(
; CHECK: @use(i1 true)
define void @every_sum_wraps(i32 %count) {
  %some = icmp sgt i32 %count, 0
  br i1 %some, label %within, label %out
within:
  %last = add i32 %count, -1
  %fits = icmp sge i32 %last, 0
  call void (...) @use(i1 %fits)
  ret void
out:
  ret void
}
