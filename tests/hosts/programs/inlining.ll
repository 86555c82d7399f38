; What lv-inline(sroa) takes, and what it must leave.
; CHECK-NOT: @store_to

declare void @work()
declare i32 @setjmp(ptr) returns_twice

define internal void @store_to(ptr %slot, i32 %value) {
  store i32 %value, ptr %slot
  ret void
}

; CHECK-LABEL: define i32 @inner(
; CHECK-NEXT: ret i32 %x
define i32 @inner(i32 %x) {
  %slot = alloca i32
  call void @store_to(ptr %slot, i32 %x)
  %value = load i32, ptr %slot
  ret i32 %value
}

; CHECK-LABEL: define i32 @outer(
; CHECK-NEXT: ret i32 7
define i32 @outer() {
  %value = call i32 @inner(i32 7)
  ret i32 %value
}

define void @medium() {
  call void @work()
  call void @work()
  call void @work()
  ret void
}

; CHECK-LABEL: define void @only_in_loops(
; CHECK: call void @medium()
; CHECK: loop:
; CHECK-NEXT: call void @work()
define void @only_in_loops(i1 %again) {
  call void @medium()
  br label %loop
loop:
  call void @medium()
  br i1 %again, label %loop, label %done
done:
  ret void
}

define void @forbidden() noinline {
  ret void
}

define weak void @interposable() {
  ret void
}

define void @recursive() {
  call void @recursive()
  ret void
}

define ptr @large_frame() {
  %buffer = alloca [4096 x i8]
  ret ptr %buffer
}

define ptr @dynamic_frame(i64 %size) {
  %buffer = alloca i8, i64 %size
  ret ptr %buffer
}

define void @jumps_back(ptr %state) {
  call i32 @setjmp(ptr %state)
  ret void
}

define void @sanitized() sanitize_address {
  ret void
}

; CHECK-LABEL: define void @keeps_calls(
; CHECK-NEXT: @forbidden
; CHECK-NEXT: @interposable
; CHECK-NEXT: @recursive
; CHECK-NEXT: @large_frame
; CHECK-NEXT: @dynamic_frame
; CHECK-NEXT: @jumps_back
; CHECK-NEXT: @sanitized
; CHECK-NEXT: call i64 @inner
define void @keeps_calls(ptr %state) {
  call void @forbidden()
  call void @interposable()
  call void @recursive()
  call ptr @large_frame()
  call ptr @dynamic_frame(i64 8)
  call void @jumps_back(ptr %state)
  call void @sanitized()
  call i64 @inner()
  ret void
}

; CHECK-LABEL: define i32 @untouchable(
; CHECK-NEXT: call i32 @inner
define i32 @untouchable() noinline optnone {
  %value = call i32 @inner(i32 7)
  ret i32 %value
}
