; What no tier inlines, however small.
declare void @work()
declare void @use(ptr)
declare void @barrier() noduplicate
declare i32 @setjmp(ptr) returns_twice
declare i32 @personality(...)
declare void @llvm.va_start.p0(ptr)
declare void @llvm.localescape(...)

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

define void @large_frame() {
  %buffer = alloca [100000 x i8]
  call void @use(ptr %buffer)
  ret void
}

define void @large_copy(ptr byval([100000 x i8]) %copy) {
  call void @use(ptr %copy)
  ret void
}

define void @dynamic_frame(i64 %size) {
  %buffer = alloca i8, i64 %size
  call void @use(ptr %buffer)
  ret void
}

define void @jumps_back(ptr %state) {
  call i32 @setjmp(ptr %state)
  ret void
}

define void @jumps_back_into_an_invoke(ptr %state) personality ptr @personality {
  invoke i32 @setjmp(ptr %state) to label %done unwind label %failed
done:
  ret void
failed:
  %thrown = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %thrown
}

define void @unique() {
  call void @barrier()
  ret void
}

define void @variadic(ptr %list, ...) {
  call void @llvm.va_start.p0(ptr %list)
  ret void
}

define void @computed_jump(ptr %to) {
  indirectbr ptr %to, [label %there]
there:
  ret void
}

define void @shares_its_frame() {
  %slot = alloca i32
  call void (...) @llvm.localescape(ptr %slot)
  ret void
}

define void @naked() naked {
  call void asm sideeffect "", ""()
  unreachable
}

define void @sanitized() sanitize_address {
  ret void
}

define void @tiny() {
  ret void
}

; CHECK-LABEL: define void @keeps_calls(
; CHECK-NEXT: @forbidden
; CHECK-NEXT: @interposable
; CHECK-NEXT: @recursive
; CHECK-NEXT: @large_frame
; CHECK-NEXT: @large_copy
; CHECK-NEXT: @dynamic_frame
; CHECK-NEXT: @jumps_back(
; CHECK-NEXT: @jumps_back_into_an_invoke
; CHECK-NEXT: @unique
; CHECK-NEXT: @variadic
; CHECK-NEXT: @computed_jump
; CHECK-NEXT: @shares_its_frame
; CHECK-NEXT: @naked
; CHECK-NEXT: @sanitized
; CHECK-NEXT: call i64 @tiny
; CHECK-NEXT: call void @tiny() #
; CHECK-NEXT: ret void
define void @keeps_calls(ptr %state) personality ptr @personality {
  call void @forbidden()
  call void @interposable()
  call void @recursive()
  call void @large_frame()
  call void @large_copy(ptr byval([100000 x i8]) %state)
  call void @dynamic_frame(i64 8)
  call void @jumps_back(ptr %state)
  call void @jumps_back_into_an_invoke(ptr %state)
  call void @unique()
  call void (ptr, ...) @variadic(ptr %state)
  call void @computed_jump(ptr %state)
  call void @shares_its_frame()
  call void @naked()
  call void @sanitized()
  call i64 @tiny()
  call void @tiny() noinline
  call void @tiny()
  ret void
}

; CHECK-LABEL: define void @untouchable(
; CHECK-NEXT: call void @tiny
define void @untouchable() noinline optnone {
  call void @tiny()
  ret void
}
