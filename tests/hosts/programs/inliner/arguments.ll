; A callee costs what is left of it with the call's own arguments.
declare void @work(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)

define i32 @slow_unless_small(i32 %mode, ptr %out) {
entry:
  %level = and i32 %mode, 15
  %is_small = icmp slt i32 %level, 4
  %has_output = icmp ne ptr %out, null
  %is_quick = or i1 %is_small, %has_output
  br i1 %is_quick, label %done, label %slow
slow:
  call void @work(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0)
  call void @work(i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1)
  call void @work(i64 2, i64 2, i64 2, i64 2, i64 2, i64 2, i64 2, i64 2, i64 2, i64 2)
  call void @work(i64 3, i64 3, i64 3, i64 3, i64 3, i64 3, i64 3, i64 3, i64 3, i64 3)
  call void @work(i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4)
  br label %done
done:
  ret i32 %level
}

; CHECK-LABEL: @small_constant(
; CHECK-NEXT: ret i32 2
define i32 @small_constant(ptr %out) {
  %level = call i32 @slow_unless_small(i32 18, ptr %out)
  ret i32 %level
}

; CHECK-LABEL: @large_constant(
; CHECK-NEXT: call i32 @slow_unless_small
define i32 @large_constant(ptr %out) {
  %level = call i32 @slow_unless_small(i32 9, ptr %out)
  ret i32 %level
}

; CHECK-LABEL: @own_slot(
; CHECK-NOT: call
; CHECK: ret i32
define i32 @own_slot(i32 %mode) {
  %slot = alloca i32
  %level = call i32 @slow_unless_small(i32 %mode, ptr %slot)
  ret i32 %level
}

define i32 @seven() {
  ret i32 7
}

define i32 @apply(ptr %function) {
  %result = call i32 %function()
  ret i32 %result
}

; The call that inlining makes direct is inlined in turn.
; CHECK-LABEL: @through_a_pointer(
; CHECK-NEXT: ret i32 7
define i32 @through_a_pointer() {
  %result = call i32 @apply(ptr @seven)
  ret i32 %result
}
