; RUN: %opt -passes=lv-tier -S %s | FileCheck %s
; RUN: %opt -passes='lv-tier<release>' -S %s | FileCheck %s

; A result that breaks its range, nonnull or align is poison, so it is not noundef even if the operand is.

; CHECK-NOT: define noundef
; CHECK: @digit(
define range(i8 0, 10) i8 @digit(i8 noundef %any) {
  ret i8 %any
}

; CHECK-NOT: define noundef
; CHECK: @something(
define nonnull ptr @something(ptr noundef %any) {
  ret ptr %any
}

; CHECK-NOT: define noundef
; CHECK: @page(
define align 4096 ptr @page(ptr noundef %any) {
  ret ptr %any
}
