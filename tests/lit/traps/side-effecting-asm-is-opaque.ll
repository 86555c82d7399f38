; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; Inline assembly marked sideeffect is never merged or dropped, and a memory
; clobber ends store-to-load forwarding.
declare void @pair(i32, i32)

; CHECK-LABEL: @repeated(
; CHECK-COUNT-2: call i32 asm sideeffect
define void @repeated() {
  %a = call i32 asm sideeffect "", "=r"() nounwind
  %b = call i32 asm sideeffect "", "=r"() nounwind
  call void @pair(i32 %a, i32 %b)
  ret void
}

; CHECK-LABEL: @unused_result(
; CHECK: call i32 asm sideeffect
define void @unused_result() {
  %a = call i32 asm sideeffect "", "=r"() nounwind
  ret void
}

; CHECK-LABEL: @memory_clobber(
; CHECK: call void @pair(i32 %
define void @memory_clobber(ptr %p) {
  store i32 1, ptr %p
  call void asm sideeffect "", "~{memory}"() nounwind
  %v = load i32, ptr %p
  call void @pair(i32 %v, i32 0)
  ret void
}
