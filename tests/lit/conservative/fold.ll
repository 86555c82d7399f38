; RUN: %opt -passes='lv-fold<conservative>' -S %s | FileCheck %s
; RUN: env LV_CONSERVATIVE=1 %opt -passes='function(lv-fold)' -S %s | FileCheck %s

declare void @use(...)

; CHECK-LABEL: @arithmetic(
; CHECK-NEXT: @use(i8 -106, i8 50, i8 -120, i8 32, i8 118, i8 86)
define void @arithmetic() {
  %add = add i8 100, 50
  %sub = sub i8 100, 50
  %mul = mul i8 100, 50
  %and = and i8 100, 50
  %or = or i8 100, 50
  %xor = xor i8 100, 50
  call void (...) @use(i8 %add, i8 %sub, i8 %mul, i8 %and, i8 %or, i8 %xor)
  ret void
}

; CHECK-LABEL: @shifts(
; CHECK-NEXT: @use(i8 -80, i8 30, i8 -2)
define void @shifts() {
  %shl = shl i8 -10, 3
  %lshr = lshr i8 -10, 3
  %ashr = ashr i8 -10, 3
  call void (...) @use(i8 %shl, i8 %lshr, i8 %ashr)
  ret void
}

; CHECK-LABEL: @divisions(
; CHECK-NEXT: @use(i8 35, i8 -1, i8 1, i8 -3, i8 3)
define void @divisions() {
  %udiv = udiv i8 -10, 7
  %sdiv = sdiv i8 -10, 7
  %urem = urem i8 -10, 7
  %srem = srem i8 -10, 7
  %by_negative = srem i8 10, -7
  call void (...) @use(i8 %udiv, i8 %sdiv, i8 %urem, i8 %srem, i8 %by_negative)
  ret void
}

; CHECK-LABEL: @comparisons(
; CHECK-NEXT: @use(i1 false, i1 true, i1 false, i1 false, i1 true, i1 true, i1 true, i1 true, i1 false, i1 false)
define void @comparisons() {
  %eq = icmp eq i8 -1, 1
  %ne = icmp ne i8 -1, 1
  %ult = icmp ult i8 -1, 1
  %ule = icmp ule i8 -1, 1
  %ugt = icmp ugt i8 -1, 1
  %uge = icmp uge i8 -1, 1
  %slt = icmp slt i8 -1, 1
  %sle = icmp sle i8 -1, 1
  %sgt = icmp sgt i8 -1, 1
  %sge = icmp sge i8 -1, 1
  call void (...) @use(i1 %eq, i1 %ne, i1 %ult, i1 %ule, i1 %ugt, i1 %uge, i1 %slt, i1 %sle, i1 %sgt, i1 %sge)
  ret void
}

; CHECK-LABEL: @comparisons_of_equals(
; CHECK-NEXT: @use(i1 false, i1 true, i1 false, i1 true, i1 false, i1 true, i1 false, i1 true)
define void @comparisons_of_equals() {
  %ult = icmp ult i8 5, 5
  %ule = icmp ule i8 5, 5
  %ugt = icmp ugt i8 5, 5
  %uge = icmp uge i8 5, 5
  %slt = icmp slt i8 5, 5
  %sle = icmp sle i8 5, 5
  %sgt = icmp sgt i8 5, 5
  %sge = icmp sge i8 5, 5
  call void (...) @use(i1 %ult, i1 %ule, i1 %ugt, i1 %uge, i1 %slt, i1 %sle, i1 %sgt, i1 %sge)
  ret void
}

; CHECK-LABEL: @widths(
; CHECK-NEXT: @use(i1 false, i32 -2147483648, i33 -4294967296, i64 -9223372036854775808, i64 -3074457345618258602)
define void @widths() {
  %a = add i1 true, true
  %b = add i32 2147483647, 1
  %c = shl i33 1, 32
  %d = mul i64 4294967296, 2147483648
  %e = sdiv i64 -9223372036854775808, 3
  call void (...) @use(i1 %a, i32 %b, i33 %c, i64 %d, i64 %e)
  ret void
}

; The branch stays: that is lv-cfg's work.
; CHECK-LABEL: @results_feed_their_users(
; CHECK-NEXT: br i1 true, label %yes, label %no
; CHECK: %sum = add i32 %x, 35
define i32 @results_feed_their_users(i32 %x) {
  %five = add i32 2, 3
  %small = icmp ult i32 %five, 6
  br i1 %small, label %yes, label %no
yes:
  %product = mul i32 %five, 7
  %sum = add i32 %x, %product
  ret i32 %sum
no:
  ret i32 0
}
