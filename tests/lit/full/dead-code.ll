; RUN: %opt -passes=lv-dce -S %s | FileCheck %s
; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s

declare i32 @harmless(ptr) memory(read) nounwind willreturn

; CHECK-LABEL: @all_dead(
; CHECK-NEXT: ret void
define void @all_dead(ptr %p) {
  %slot = alloca i32
  %inner = load ptr, ptr %p
  %value = load i32, ptr %inner
  %frozen = freeze i32 %value
  %answer = call i32 @harmless(ptr %slot)
  call void @llvm.assume(i1 true)
  ret void
}

; CHECK-LABEL: @assumptions_that_say_something(
; CHECK-NEXT: @llvm.assume(i1 %c)
; CHECK-NEXT: @llvm.assume(i1 true) [ "align"
define void @assumptions_that_say_something(i1 %c, ptr %p) {
  call void @llvm.assume(i1 %c)
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 16) ]
  ret void
}
