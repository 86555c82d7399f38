; RUN: %opt -passes=lv-dse -S %s | FileCheck %s
target datalayout = "E"

; CHECK-LABEL: @first_byte(
; CHECK: ret i8 1
define i8 @first_byte(ptr %p) {
  store i32 u0x01020304, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}

; CHECK-LABEL: @last_half(
; CHECK-NOT: lshr
; CHECK: %v = trunc i32 %x to i16
define i16 @last_half(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %half = getelementptr i8, ptr %p, i64 2
  %v = load i16, ptr %half
  ret i16 %v
}
