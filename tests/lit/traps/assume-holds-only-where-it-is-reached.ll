; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; An assumption says nothing before a call that may not return, nor on a path
; that goes around it.
declare void @llvm.assume(i1)
declare void @use(i32)
declare void @flag(i1)

; CHECK-LABEL: @before_the_assume(
; CHECK: call void @use(i32 %
define void @before_the_assume(i32 %x) {
  %five = icmp eq i32 %x, 5
  call void @use(i32 %x)
  call void @llvm.assume(i1 %five)
  ret void
}

; CHECK-LABEL: @around_the_assume(
; CHECK: call void @flag(i1 %
define void @around_the_assume(i32 %x, i1 %c) {
  %small = icmp ult i32 %x, 8
  br i1 %c, label %side, label %join
side:
  call void @llvm.assume(i1 %small)
  br label %join
join:
  call void @flag(i1 %small)
  ret void
}
