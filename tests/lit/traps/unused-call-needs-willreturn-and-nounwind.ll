; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; A call with an unused result is dead only if it writes nothing, cannot unwind
; and is known to return.
declare i32 @may_spin(i32) memory(none) nounwind
declare i32 @may_throw(i32) memory(none) willreturn
declare i32 @may_write(ptr) memory(argmem: write) nounwind willreturn

; CHECK-LABEL: @lacks_willreturn(
; CHECK: call i32 @may_spin(
define void @lacks_willreturn(i32 %x) {
  %unused = call i32 @may_spin(i32 %x)
  ret void
}

; CHECK-LABEL: @lacks_nounwind(
; CHECK: call i32 @may_throw(
define void @lacks_nounwind(i32 %x) {
  %unused = call i32 @may_throw(i32 %x)
  ret void
}

; CHECK-LABEL: @writes_memory(
; CHECK: call i32 @may_write(
define void @writes_memory(ptr %p) {
  %unused = call i32 @may_write(ptr %p)
  ret void
}
