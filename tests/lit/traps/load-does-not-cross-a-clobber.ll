; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; A known memory value is forgotten at a store that may alias, at a call that
; may write, and at a fence.
declare void @use(i32)
declare void @may_write()

; CHECK-LABEL: @across_store(
; CHECK: call void @use(i32 %
define void @across_store(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  call void @use(i32 %v)
  ret void
}

; CHECK-LABEL: @across_call_on_one_path(
; CHECK: load i32
define void @across_call_on_one_path(ptr %p, i1 %c) {
  store i32 1, ptr %p
  br i1 %c, label %side, label %join
side:
  call void @may_write()
  br label %join
join:
  %v = load i32, ptr %p
  call void @use(i32 %v)
  ret void
}

; CHECK-LABEL: @across_fence(
; CHECK: fence seq_cst
; CHECK: load i32
define void @across_fence(ptr %p) {
  %a = load i32, ptr %p
  fence seq_cst
  %b = load i32, ptr %p
  %d = sub i32 %b, %a
  call void @use(i32 %d)
  ret void
}
