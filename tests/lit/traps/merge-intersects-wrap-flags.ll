; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; When two equal expressions merge, the survivor keeps only the nsw/nuw flags
; that both had, and no later fold may rely on a flag that only one had.
declare void @pair(i32, i32)

; CHECK-LABEL: @flag_on_first(
; CHECK: [[V:%[^ ,)]+]] = add i32 {{[[:print:][:space:]]*}}@pair(i32 {{[^,]+}}, i32 [[V]])
define void @flag_on_first(i32 %x, i32 %y) {
  %a = add nsw i32 %x, %y
  %b = add i32 %x, %y
  call void @pair(i32 %a, i32 %b)
  ret void
}

; CHECK-LABEL: @different_flags(
; CHECK: [[V:%[^ ,)]+]] = mul {{(nuw )?}}i32 {{[[:print:][:space:]]*}}@pair(i32 [[V]],
define void @different_flags(i32 %x, i32 %y) {
  %a = mul nuw i32 %x, %y
  %b = mul nsw i32 %y, %x
  call void @pair(i32 %a, i32 %b)
  ret void
}

; CHECK-LABEL: @fold_through_survivor(
; CHECK-SAME: i32 [[X:%[^ ,)]+]])
; CHECK: call void @pair(
; CHECK-NOT: i32 [[X]])
; CHECK: ret void
define void @fold_through_survivor(i32 %x) {
  %a = mul nuw i32 %x, 12
  %b = mul i32 %x, 12
  %back = udiv i32 %b, 12
  call void @pair(i32 %a, i32 %back)
  ret void
}
