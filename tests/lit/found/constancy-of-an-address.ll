; Asking whether an address is constant, as `__builtin_constant_p(&x)` does, lets nothing escape. The checker must
; accept a plan that relies on that.
; RUN: %opt -passes=lv-dse -S %s | FileCheck %s
; RUN: %opt -passes=lv-optimize -S %s | FileCheck %s

declare void @use(i1)

; CHECK-LABEL: @forwarded(
; CHECK-NOT: store
; CHECK: ret i32 1
define i32 @forwarded() {
  %slot = alloca i32
  store i32 1, ptr %slot
  %is_constant = call i1 @llvm.is.constant.p0(ptr %slot)
  call void @use(i1 %is_constant)
  %value = load i32, ptr %slot
  ret i32 %value
}

; CHECK-LABEL: @unread(
; CHECK-NOT: store
; CHECK: ret void
define void @unread() {
  %slot = alloca i32
  store i32 1, ptr %slot
  %is_constant = call i1 @llvm.is.constant.p0(ptr %slot)
  call void @use(i1 %is_constant)
  ret void
}
