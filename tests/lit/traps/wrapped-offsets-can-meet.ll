; RUN: %opt -passes=lv-optimize -S %s | FileCheck %s
; RUN: %opt -passes=lv-thread,lv-combine,lv-pipeline -S %s | FileCheck %s

; Address arithmetic is modular unless a flag says otherwise, so offsets that look apart may be one.

; 6 * n + 2 has a root modulo 2^64.
; CHECK-LABEL: @scaled(
; CHECK: ret i8 %
define i8 @scaled(ptr %base, i64 %n) {
  %scaled = mul i64 %n, 6
  %distance = add i64 %scaled, 2
  %other = getelementptr i8, ptr %base, i64 %distance
  store i8 10, ptr %base
  store i8 20, ptr %other
  %seen = load i8, ptr %base
  ret i8 %seen
}

; At n = 65535 the successor is 0.
; CHECK-LABEL: @short_counter(
; CHECK: ret i8 %
define i8 @short_counter(ptr %base, i16 %n) {
  %successor = add i16 %n, 1
  %here = zext i16 %n to i64
  %there = zext i16 %successor to i64
  %one = getelementptr inbounds i8, ptr %base, i64 %here
  %last = getelementptr inbounds i8, ptr %base, i64 65535
  %other = getelementptr inbounds i8, ptr %last, i64 %there
  store i8 10, ptr %one
  store i8 20, ptr %other
  %seen = load i8, ptr %one
  ret i8 %seen
}

; CHECK-LABEL: @shifted_out(
; CHECK: ret i8 %
define i8 @shifted_out(ptr %base, i64 range(i64 1, 0) %n) {
  %distance = shl i64 %n, 8
  %other = getelementptr inbounds i8, ptr %base, i64 %distance
  store i8 10, ptr %base
  store i8 20, ptr %other
  %seen = load i8, ptr %base
  ret i8 %seen
}

; CHECK-LABEL: @constant_that_wraps(
; CHECK-NOT: ret i8 10
define i8 @constant_that_wraps(ptr %base) {
  %other = getelementptr i32, ptr %base, i64 u0x4000000000000000
  store i8 10, ptr %base
  store i8 20, ptr %other
  %seen = load i8, ptr %base
  ret i8 %seen
}

; CHECK-LABEL: @different_elements(
; CHECK: ret i8 %
define i8 @different_elements(ptr %base, i64 %n, i64 range(i64 1, 0) %step) {
  %m = add i64 %n, %step
  %one = getelementptr i32, ptr %base, i64 %n
  %other = getelementptr i32, ptr %base, i64 %m
  store i8 10, ptr %one
  store i8 20, ptr %other
  %seen = load i8, ptr %one
  ret i8 %seen
}
