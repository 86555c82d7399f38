; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; Two allocas, or two allocator calls, give different objects even though the
; instructions look the same.
declare void @pointers(ptr, ptr)
declare noalias ptr @obtain(i64) memory(inaccessiblemem: readwrite) nounwind willreturn

; CHECK-LABEL: @on_stack(
; CHECK: call void @pointers(ptr {{[^%]*}}[[A:%[^ ,)]+]],
; CHECK-NOT: [[A]])
; CHECK: ret void
define void @on_stack() {
  %a = alloca i32
  %b = alloca i32
  call void @pointers(ptr %a, ptr %b)
  ret void
}

; CHECK-LABEL: @on_heap(
; CHECK-COUNT-2: call {{.*}}@obtain(
define void @on_heap() {
  %a = call ptr @obtain(i64 16)
  %b = call ptr @obtain(i64 16)
  call void @pointers(ptr %a, ptr %b)
  ret void
}
