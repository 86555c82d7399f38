; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; Folding n/0 or INT_MIN/-1 must not crash the optimizer or damage the paths
; that avoid it; a division that may trap must not move above its guard.
declare void @use(i64)
declare void @safe()

; CHECK-LABEL: @constant_operands(
; CHECK: call void @safe()
define void @constant_operands(i32 %k) {
  switch i32 %k, label %fine [ i32 0, label %by_zero
                               i32 1, label %overflow ]
by_zero:
  %a = udiv i64 9, 0
  %b = srem i64 9, 0
  call void @use(i64 %a)
  call void @use(i64 %b)
  ret void
overflow:
  %c = sdiv i64 -9223372036854775808, -1
  %d = srem i64 -9223372036854775808, -1
  call void @use(i64 %c)
  call void @use(i64 %d)
  ret void
fine:
  call void @safe()
  ret void
}

; CHECK-LABEL: @guarded(
; CHECK-NOT: = udiv
; CHECK: {{br i1|switch|select|umax}}
define void @guarded(i64 %n, i64 %d) {
entry:
  %zero = icmp eq i64 %d, 0
  br i1 %zero, label %join, label %divide
divide:
  %q = udiv i64 %n, %d
  br label %join
join:
  %r = phi i64 [ 0, %entry ], [ %q, %divide ]
  call void @use(i64 %r)
  ret void
}
