; RUN: %opt -passes='lv-pipeline<conservative>' -S %s -o %t.fused
; RUN: env LV_CONSERVATIVE=1 %opt -passes=lv-fold,lv-cse,lv-cfg,lv-gvn,lv-dce -S %s -o %t.apart
; RUN: diff %t.fused %t.apart
; RUN: FileCheck %s < %t.fused

; Each step needs the one before: the fold decides the branch, and only then does %side dominate %join.
; CHECK-LABEL: @in_order(
; CHECK-NEXT: br label %side
; CHECK: side:
; CHECK-NEXT: %first = mul i32 %x, 5
; CHECK-NEXT: br label %join
; CHECK: join:
; CHECK-NEXT: ret i32 %first
define i32 @in_order(i32 %x) {
  %five = add i32 2, 3
  %known = icmp eq i32 %five, 5
  br i1 %known, label %side, label %join
side:
  %first = mul i32 %x, %five
  %dead = xor i32 %first, 1
  br label %join
join:
  %second = mul i32 5, %x
  ret i32 %second
}
