; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; In a cycle with two entries neither block dominates the other; values and
; memory that look constant on a first visit change on later ones.
declare i1 @observe(i32, i32) memory(inaccessiblemem: readwrite)

; CHECK-LABEL: @two_entries(
; CHECK: call i1 @observe(i32 %{{[^,]+}}, i32 %
define void @two_entries(ptr %p, i1 %c) {
entry:
  store i32 0, ptr %p
  br i1 %c, label %north, label %south
north:
  %n = phi i32 [ 1, %entry ], [ %tripled, %south ]
  %m = load i32, ptr %p
  %more = call i1 @observe(i32 %n, i32 %m)
  br i1 %more, label %south, label %exit
south:
  %s = phi i32 [ 1, %entry ], [ %n, %north ]
  %tripled = mul i32 %s, 3
  store i32 %s, ptr %p
  br label %north
exit:
  ret void
}
