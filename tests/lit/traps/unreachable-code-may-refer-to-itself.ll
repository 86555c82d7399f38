; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; Unreachable blocks may hold instructions that use their own result. They must
; not hang or crash the optimizer, nor leak into reachable values.
declare void @use(i32)

; CHECK-LABEL: @dead_cycles(
; CHECK: call void @use(i32 {{%[^ ,)]+|7}})
define void @dead_cycles(i1 %c) {
entry:
  br label %join
dead:
  %same = add i32 %same, 0
  %ping = xor i32 %pong, 1
  %pong = xor i32 %ping, 1
  %pick = select i1 %c, i32 %pick, i32 %same
  %addr = getelementptr i8, ptr %addr, i64 1
  store i32 %pong, ptr %addr
  %read = load i32, ptr %addr
  %sum = add i32 %read, %pick
  br i1 %c, label %dead, label %join
island:
  %self = phi i32 [ %self, %island ]
  br label %island
join:
  %v = phi i32 [ 7, %entry ], [ %sum, %dead ]
  call void @use(i32 %v)
  ret void
}
