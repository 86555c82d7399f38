; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; A stored value reaches a load of another type or size only as bytes, in the
; byte order of the module, which here is big-endian.
target datalayout = "E"
declare void @byte(i8)
declare void @use(i32)

; CHECK-LABEL: @narrower_load(
; CHECK: call void @byte(i8 {{%[^ ,)]+|1}})
define void @narrower_load(ptr %p) {
  store i32 u0x01020304, ptr %p
  %v = load i8, ptr %p
  call void @byte(i8 %v)
  ret void
}

; CHECK-LABEL: @wider_load(
; CHECK: call void @use(i32 %
define void @wider_load(ptr %p) {
  store i8 5, ptr %p
  %v = load i32, ptr %p
  call void @use(i32 %v)
  ret void
}

; CHECK-LABEL: @partly_overwritten(
; CHECK: call void @use(i32 {{%[^ ,)]+|9}})
define void @partly_overwritten(ptr %p) {
  store i32 0, ptr %p
  %last = getelementptr i8, ptr %p, i64 3
  store i8 9, ptr %last
  %v = load i32, ptr %p
  call void @use(i32 %v)
  ret void
}

; CHECK-LABEL: @same_size_other_type(
; CHECK: call void @use(i32 {{%[^ ,)]+|1073741824}})
define void @same_size_other_type(ptr %p) {
  store float 2.0, ptr %p
  %v = load i32, ptr %p
  call void @use(i32 %v)
  ret void
}
