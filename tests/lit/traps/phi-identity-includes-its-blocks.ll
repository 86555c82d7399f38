; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; Phis with the same incoming values are equal only if they sit in one block
; and pair each value with the same predecessor.
declare void @pair(i32, i32)
declare void @effect()

; CHECK-LABEL: @different_blocks(
; CHECK: call void @pair(i32 [[A:%[^ ,)]+]],
; CHECK-NOT: i32 [[A]])
; CHECK: ret void
define void @different_blocks(i32 %x, i32 %y, i1 %c, i1 %d) {
entry:
  br i1 %c, label %side1, label %join1
side1:
  call void @effect()
  br label %join1
join1:
  %a = phi i32 [ %x, %entry ], [ %y, %side1 ]
  br i1 %d, label %side2, label %join2
side2:
  call void @effect()
  br label %join2
join2:
  %b = phi i32 [ %x, %join1 ], [ %y, %side2 ]
  call void @pair(i32 %a, i32 %b)
  ret void
}

; CHECK-LABEL: @crossed_predecessors(
; CHECK: call void @pair(i32 [[A:%[^ ,)]+]],
; CHECK-NOT: i32 [[A]])
; CHECK: ret void
define void @crossed_predecessors(i32 %x, i32 %y, i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  call void @effect()
  br label %join
join:
  %a = phi i32 [ %x, %entry ], [ %y, %side ]
  %b = phi i32 [ %x, %side ], [ %y, %entry ]
  call void @pair(i32 %a, i32 %b)
  ret void
}
