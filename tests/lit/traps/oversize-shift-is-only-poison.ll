; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; A shift by the width or more is poison: it must not crash the folder, pass
; through an unchosen select arm, or be created by adding two valid amounts.
declare void @use(i64)
declare void @wide(i128)

; CHECK-LABEL: @unchosen_arm(
; CHECK: call void @use(i64 {{%[^ ,)]+|7}})
; CHECK: call void @wide(i128 {{%[^ ,)]+|7}})
define void @unchosen_arm(i1 %c) {
  %a = shl i64 1, 64
  %b = ashr i64 %a, -1
  %s = select i1 %c, i64 %b, i64 7
  call void @use(i64 %s)
  %w = lshr i128 5, 18446744073709551616
  %t = select i1 %c, i128 %w, i128 7
  call void @wide(i128 %t)
  ret void
}

; CHECK-LABEL: @amounts_add_past_width(
; CHECK-NOT: shl i64 {{.*}}, {{80|16}}
; CHECK: call void @use(i64 {{%[^ ,)]+|0}})
define void @amounts_add_past_width(i64 %x) {
  %a = shl i64 %x, 40
  %b = shl i64 %a, 40
  call void @use(i64 %b)
  ret void
}
