; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; A load that stands in for another must not promise more than that one did:
; !range and !nonnull add poison, and !noundef adds undefined behaviour.
declare void @pair(i32, i32)
declare void @pointers(ptr, ptr)
declare void @use(i32)

; CHECK-LABEL: @range_on_first(
; CHECK: [[V:%[^ ,)]+]] = load i32, {{[^!]*$}}{{[[:print:][:space:]]*}}@pair(i32 {{[^,]+}}, i32 [[V]])
define void @range_on_first(ptr %p) {
  %a = load i32, ptr %p, !range !{i32 0, i32 10}
  %b = load i32, ptr %p
  call void @pair(i32 %a, i32 %b)
  ret void
}

; CHECK-LABEL: @nonnull_on_first(
; CHECK: [[V:%[^ ,)]+]] = load ptr, {{[^!]*$}}{{[[:print:][:space:]]*}}@pointers(ptr {{[^,]+}}, ptr [[V]])
define void @nonnull_on_first(ptr %p) {
  %a = load ptr, ptr %p, !nonnull !{}
  %b = load ptr, ptr %p
  call void @pointers(ptr %a, ptr %b)
  ret void
}

; CHECK-LABEL: @noundef_on_one_path(
; CHECK: [[V:%[^ ,)]+]] = load i32, {{[^!]*$}}{{[[:print:][:space:]]*}}@use(i32 [[V]])
define void @noundef_on_one_path(ptr %p, i1 %c) {
  %a = load i32, ptr %p
  br i1 %c, label %again, label %once
again:
  %b = load i32, ptr %p, !noundef !{}
  call void @pair(i32 %a, i32 %b)
  ret void
once:
  call void @use(i32 %a)
  ret void
}
