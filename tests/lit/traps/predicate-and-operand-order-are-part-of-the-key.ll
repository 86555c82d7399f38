; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; Comparisons differ by predicate, and operands may be sorted only for an
; operation or intrinsic that is commutative.
declare void @bits(i1, i1)
declare void @pair(i32, i32)
declare i32 @llvm.usub.sat.i32(i32, i32)

; CHECK-LABEL: @signedness(
; CHECK: call void @bits(i1 [[A:%[^ ,)]+]],
; CHECK-NOT: i1 [[A]])
; CHECK: ret void
define void @signedness(i32 %x, i32 %y) {
  %a = icmp slt i32 %x, %y
  %b = icmp ult i32 %x, %y
  call void @bits(i1 %a, i1 %b)
  ret void
}

; CHECK-LABEL: @swapped_compare(
; CHECK: call void @bits(i1 [[A:%[^ ,)]+]],
; CHECK-NOT: i1 [[A]])
; CHECK: ret void
define void @swapped_compare(i32 %x, i32 %y) {
  %a = icmp sle i32 %x, %y
  %b = icmp sle i32 %y, %x
  call void @bits(i1 %a, i1 %b)
  ret void
}

; CHECK-LABEL: @swapped_intrinsic(
; CHECK: call void @pair(i32 [[A:%[^ ,)]+]],
; CHECK-NOT: i32 [[A]])
; CHECK: ret void
define void @swapped_intrinsic(i32 %x, i32 %y) {
  %a = call i32 @llvm.usub.sat.i32(i32 %x, i32 %y)
  %b = call i32 @llvm.usub.sat.i32(i32 %y, i32 %x)
  call void @pair(i32 %a, i32 %b)
  ret void
}
