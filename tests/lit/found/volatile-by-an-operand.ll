; Two calls with one callee and one attribute list, of which an operand makes one volatile.
; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes=lv-optimize -S %s | FileCheck %s

; CHECK-LABEL: @reads_a_device(
; CHECK-NEXT: call {{.*}} i1 true
; CHECK-NEXT: ret void
define void @reads_a_device(ptr %registers) {
  %unused = call <2 x i32> @llvm.matrix.column.major.load.v2i32.i64(ptr %registers, i64 1, i1 false, i32 1, i32 2)
  %observed = call <2 x i32> @llvm.matrix.column.major.load.v2i32.i64(ptr %registers, i64 1, i1 true, i32 1, i32 2)
  ret void
}

; A volatile fill may touch more than it names, so the second load stays.
; CHECK-LABEL: @fills_a_device(
; CHECK-COUNT-2: load i32
define i32 @fills_a_device(ptr noalias %registers, ptr %status) {
  %before = load i32, ptr %status
  call void @llvm.memset.p0.i64(ptr %registers, i8 0, i64 4, i1 true)
  %after = load i32, ptr %status
  %change = sub i32 %after, %before
  ret i32 %change
}
