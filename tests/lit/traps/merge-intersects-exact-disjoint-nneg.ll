; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; exact, disjoint and nneg can make a result poison: a use of the unflagged
; expression must never be fed by the flagged one.
declare void @pair(i32, i32)

; CHECK-LABEL: @exact_shift(
; CHECK: [[V:%[^ ,)]+]] = lshr i32 {{[[:print:][:space:]]*}}@pair(i32 {{[^,]+}}, i32 [[V]])
define void @exact_shift(i32 %x, i32 %y) {
  %a = lshr exact i32 %x, %y
  %b = lshr i32 %x, %y
  call void @pair(i32 %a, i32 %b)
  ret void
}

; CHECK-LABEL: @disjoint_or(
; CHECK: [[V:%[^ ,)]+]] = or i32 {{[[:print:][:space:]]*}}@pair(i32 {{[^,]+}}, i32 [[V]])
define void @disjoint_or(i32 %x, i32 %y) {
  %a = or disjoint i32 %x, %y
  %b = or i32 %x, %y
  call void @pair(i32 %a, i32 %b)
  ret void
}

; CHECK-LABEL: @nneg_extend(
; CHECK: [[V:%[^ ,)]+]] = zext i8 {{[[:print:][:space:]]*}}@pair(i32 {{[^,]+}}, i32 [[V]])
define void @nneg_extend(i8 %x) {
  %a = zext nneg i8 %x to i32
  %b = zext i8 %x to i32
  call void @pair(i32 %a, i32 %b)
  ret void
}

; CHECK-LABEL: @lossless_truncate(
; CHECK: [[V:%[^ ,)]+]] = trunc i64 {{[[:print:][:space:]]*}}@pair(i32 {{[^,]+}}, i32 [[V]])
define void @lossless_truncate(i64 %x) {
  %a = trunc nuw i64 %x to i32
  %b = trunc i64 %x to i32
  call void @pair(i32 %a, i32 %b)
  ret void
}
