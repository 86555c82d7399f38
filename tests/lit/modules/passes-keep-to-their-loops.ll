; RUN: %opt -passes='lv-where<loop>(lv-fold)' -S %s | FileCheck %s --check-prefixes=CHECK,LOOP
; RUN: %opt -passes='lv-where<leaf>(lv-fold)' -S %s | FileCheck %s --check-prefixes=CHECK,LEAF
; RUN: %opt -passes='lv-where<tight>(function(instsimplify))' -S %s | FileCheck %s --check-prefixes=CHECK,TIGHT
; RUN: %opt -passes='loop-mssa(lv-where<tight>(licm))' -S %s | FileCheck %s --check-prefix=EACH
; RUN: not %opt -passes='lv-where<loose>(lv-fold)' -S %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: lv-where<loose>

declare i1 @writes(i32)

; CHECK-LABEL: @straight(
; CHECK: ret i32 %sum
define i32 @straight() {
  %sum = add i32 1, 2
  ret i32 %sum
}

; CHECK-LABEL: @calling(
; LOOP: ret i32 3
; LEAF: ret i32 %sum
; TIGHT: ret i32 %sum
define i32 @calling() {
  %sum = add i32 1, 2
  br label %loop
loop:
  %again = call i1 @writes(i32 0)
  br i1 %again, label %loop, label %done
done:
  ret i32 %sum
}

; CHECK-LABEL: @calling_under_a_pragma(
; LOOP: ret i32 3
; LEAF: ret i32 3
; TIGHT: ret i32 %sum
define i32 @calling_under_a_pragma() {
  %sum = add i32 1, 2
  br label %loop
loop:
  %again = call i1 @writes(i32 0)
  br i1 %again, label %loop, label %done, !llvm.loop !0
done:
  ret i32 %sum
}

; CHECK-LABEL: @one_of_each(
; CHECK: ret i32 3
; EACH-LABEL: @one_of_each(
; EACH: %square = mul
; EACH: tight:
; EACH: calling:
; EACH: %double = shl
define i32 @one_of_each(ptr %flag, i32 %x) {
  %sum = add i32 1, 2
  br label %tight
tight:
  %square = mul i32 %x, %x
  %seen = load volatile i32, ptr %flag
  %waits = icmp ne i32 %seen, %square
  br i1 %waits, label %tight, label %calling
calling:
  %double = shl i32 %x, 1
  %again = call i1 @writes(i32 %double)
  br i1 %again, label %calling, label %done
done:
  ret i32 %sum
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.enable"}}
