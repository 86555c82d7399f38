; The table's rules are proved, and each is run on the arrays. These are the kinds of instruction that they make.
; RUN: %opt -passes=lv-combine -S %s -o %t && FileCheck %s < %t
; RUN: %judged
; RUN: %opt -passes='lv(instcombine)' -S %s | FileCheck %s
; RUN: %opt -passes='lv-combine<conservative>' -S %s %unchanged

; CHECK-LABEL: @flags(
; CHECK-NEXT: %product = shl nuw nsw i32 %x, 3
define i32 @flags(i32 %x) {
  %product = mul nuw nsw i32 %x, 8
  ret i32 %product
}

; CHECK-LABEL: @cast(
; CHECK: zext nneg i8 %half to i32
define i32 @cast(i8 %x) {
  %half = lshr i8 %x, 1
  %wide = sext i8 %half to i32
  ret i32 %wide
}

; CHECK-LABEL: @intrinsic(
; CHECK-NEXT: call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 %by)
; CHECK-NEXT: ret
define i32 @intrinsic(i32 %x, i32 %by) {
  %rest = sub i32 32, %by
  %high = shl i32 %x, %by
  %low = lshr i32 %x, %rest
  %rotated = or i32 %high, %low
  ret i32 %rotated
}

; CHECK-LABEL: @comparison(
; CHECK-NEXT: [[DIGIT:%.*]] = add i8 %x, -48
; CHECK-NEXT: icmp ult i8 [[DIGIT]], 10
; CHECK-NEXT: ret
define i1 @comparison(i8 %x) {
  %from = icmp sge i8 %x, 48
  %to = icmp sle i8 %x, 57
  %both = select i1 %from, i1 %to, i1 false
  ret i1 %both
}

; CHECK-LABEL: @three_ways(
; CHECK-NEXT: icmp ult i32 %x, %y
; CHECK-NEXT: ret
define i1 @three_ways(i32 %x, i32 %y) {
  %order = call i8 @llvm.ucmp.i8.i32(i32 %x, i32 %y)
  %less = icmp slt i8 %order, 0
  ret i1 %less
}

; CHECK-LABEL: @address(
; CHECK-NEXT: getelementptr inbounds i8, ptr %p, i64 -4
; CHECK-NEXT: ret
define ptr @address(ptr %p) {
  %field = getelementptr inbounds { i64, i32 }, ptr %p, i64 0, i32 1
  %before = getelementptr inbounds i32, ptr %field, i64 -3
  ret ptr %before
}

; CHECK-LABEL: @null_points_to_nothing(
; CHECK-NEXT: ret ptr %p
define ptr @null_points_to_nothing(ptr %p) {
  %none = icmp eq ptr %p, null
  %same = select i1 %none, ptr null, ptr %p
  ret ptr %same
}

; CHECK-LABEL: @null_may_point_to_something(
; CHECK: select
define ptr @null_may_point_to_something(ptr %p) null_pointer_is_valid {
  %none = icmp eq ptr %p, null
  %same = select i1 %none, ptr null, ptr %p
  ret ptr %same
}
