; RUN: %opt -passes=lv-gvn -S %s | FileCheck %s
; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s

declare void @use(...)
declare void @other(...)

; CHECK-LABEL: @same_condition(
; CHECK: @use(i1 true, i1 true)
; CHECK: @other(i1 false)
define void @same_condition(i32 %x, i32 %y) {
  %less = icmp slt i32 %x, %y
  br i1 %less, label %yes, label %no
yes:
  %again = icmp sgt i32 %y, %x
  call void (...) @use(i1 %less, i1 %again)
  ret void
no:
  call void (...) @other(i1 %less)
  ret void
}

; CHECK-LABEL: @inverse_condition(
; CHECK: @use(i1 false)
define void @inverse_condition(i32 %x, i32 %y) {
  %less = icmp ult i32 %x, %y
  br i1 %less, label %yes, label %no
yes:
  %not_less = icmp uge i32 %x, %y
  call void (...) @use(i1 %not_less)
  ret void
no:
  ret void
}

; CHECK-LABEL: @assumed(
; CHECK: @llvm.assume(i1 %
; CHECK: @use(i1 true)
define void @assumed(i32 %x, i32 %y) {
  %less = icmp ult i32 %x, %y
  call void @llvm.assume(i1 %less)
  %again = icmp ult i32 %x, %y
  call void (...) @use(i1 %again)
  ret void
}

; CHECK-LABEL: @known_value(
; CHECK: icmp sgt i32 5, %y
define i1 @known_value(i32 %x, i32 %y) {
  %five = icmp eq i32 %x, 5
  call void @llvm.assume(i1 %five)
  %greater = icmp sgt i32 %x, %y
  ret i1 %greater
}

; CHECK-LABEL: @one_of_two_may_be_false(
; CHECK: @use(i1 %a, i1 %b)
define void @one_of_two_may_be_false(i1 %a, i1 %b) {
  %both = and i1 %a, %b
  br i1 %both, label %yes, label %no
yes:
  ret void
no:
  call void (...) @use(i1 %a, i1 %b)
  ret void
}

; CHECK-LABEL: @two_edges_into_one_block(
; CHECK: @use(i32 %x, i1 %c)
define void @two_edges_into_one_block(i32 %x, i1 %c) {
  br i1 %c, label %next, label %next
next:
  switch i32 %x, label %end [ i32 1, label %case
                              i32 2, label %case ]
case:
  call void (...) @use(i32 %x, i1 %c)
  br label %end
end:
  ret void
}
