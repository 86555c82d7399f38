; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; A freeze is not a copy, and all its uses see one value. Two freezes of the
; same operand may merge only if every use of the removed one is rewritten.
declare void @use(i32)
declare void @pair(i32, i32)

; CHECK-LABEL: @not_a_copy(
; CHECK: [[F:%[^ ,)]+]] = freeze i32
; CHECK: call void @use(i32 [[F]])
define void @not_a_copy(i32 %x) {
  %f = freeze i32 %x
  call void @use(i32 %f)
  ret void
}

; CHECK-LABEL: @frozen_poison(
; CHECK: call void @pair(i32 [[F:[-%0-9][^ ,)]*]], i32 [[F]])
define void @frozen_poison() {
  %f = freeze i32 poison
  call void @pair(i32 %f, i32 %f)
  ret void
}

; CHECK-LABEL: @two_freezes(
; CHECK: call void @pair(i32 {{[^,]+}}, i32 [[B:%[^ ,)]+]])
; CHECK: call void @use(i32 [[B]])
define void @two_freezes(i32 %x) {
  %a = freeze i32 %x
  %b = freeze i32 %x
  call void @pair(i32 %a, i32 %b)
  call void @use(i32 %b)
  ret void
}
