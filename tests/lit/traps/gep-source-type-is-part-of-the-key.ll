; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; Address computations with equal operands differ when their source element
; types give different strides or field offsets.
declare void @pointers(ptr, ptr)

; CHECK-LABEL: @stride(
; CHECK: call void @pointers(ptr {{[^%]*}}[[A:%[^ ,)]+]],
; CHECK-NOT: [[A]])
; CHECK: ret void
define void @stride(ptr %p, i64 %i) {
  %a = getelementptr i16, ptr %p, i64 %i
  %b = getelementptr i64, ptr %p, i64 %i
  call void @pointers(ptr %a, ptr %b)
  ret void
}

; CHECK-LABEL: @field_offset(
; CHECK: call void @pointers(ptr {{[^%]*}}[[A:%[^ ,)]+]],
; CHECK-NOT: [[A]])
; CHECK: ret void
define void @field_offset(ptr %p) {
  %a = getelementptr { i8, i32 }, ptr %p, i64 0, i32 1
  %b = getelementptr <{ i8, i32 }>, ptr %p, i64 0, i32 1
  call void @pointers(ptr %a, ptr %b)
  ret void
}
