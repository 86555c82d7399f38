; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; A value computed in one arm is not available in its sibling, and a fact from
; a branch edge does not hold in a block that can be entered another way.
declare void @left(i32)
declare void @right(i32)

; CHECK-LABEL: @siblings(
; CHECK-NOT: br i1 {{[[:print:][:space:]]*}}[[V:%[^ ,)]+]] = mul {{[[:print:][:space:]]*}}(i32 [[V]]){{[[:print:][:space:]]*}}(i32 [[V]])
; CHECK: {{^[}]$}}
define void @siblings(i32 %x, i32 %y, i1 %c) {
  br i1 %c, label %one, label %two
one:
  %a = mul i32 %x, %y
  call void @left(i32 %a)
  ret void
two:
  %b = mul i32 %x, %y
  call void @right(i32 %b)
  ret void
}

; CHECK-LABEL: @edge_into_join(
; CHECK: call void @right(i32 %
define void @edge_into_join(i32 %x) {
  %three = icmp eq i32 %x, 3
  br i1 %three, label %join, label %side
side:
  call void @left(i32 %x)
  br label %join
join:
  call void @right(i32 %x)
  ret void
}
