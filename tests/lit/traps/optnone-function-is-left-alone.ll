; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; A function marked optnone keeps its foldable, repeated and dead code.
declare void @pair(i32, i32)

; CHECK-LABEL: @untouched(
; CHECK: add i32 2, 3
; CHECK-COUNT-2: mul i32
; CHECK: xor i32
; CHECK: br i1 true
define void @untouched(i32 %x) noinline optnone {
  %five = add i32 2, 3
  %a = mul i32 %x, %five
  %b = mul i32 %x, %five
  %dead = xor i32 %a, %b
  br i1 true, label %taken, label %exit
taken:
  call void @pair(i32 %a, i32 %b)
  br label %exit
exit:
  ret void
}
