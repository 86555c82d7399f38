; Attributes are intersected by position. With swapped operands, the range would stay on %x alone.
; RUN: %opt -passes=lv-cse -S %s | FileCheck %s

; CHECK: %a = call i32 @llvm.umax.i32(i32 %x, i32 %y)
define i32 @swap(i32 %x, i32 %y) {
  %a = call i32 @llvm.umax.i32(i32 range(i32 0, 5) %x, i32 %y)
  %b = call i32 @llvm.umax.i32(i32 range(i32 0, 5) %y, i32 %x)
  %c = icmp ult i32 %x, 5
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}
