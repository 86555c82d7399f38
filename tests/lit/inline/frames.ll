; What lasted for one call of the callee gets a place in the caller's entry, and a lifetime.
; RUN: %opt -passes=lv-inline -S %s | FileCheck %s

declare void @use(ptr)

define internal void @has_a_slot() alwaysinline {
  %slot = alloca [40 x i8], align 16
  call void @use(ptr %slot)
  ret void
}

; CHECK-LABEL: @in_a_loop(
; CHECK: [[SLOT:%.*]] = alloca [40 x i8], align 16
; CHECK: loop:
; CHECK-NEXT: lifetime.start{{.*}}[[SLOT]])
; CHECK-NEXT: call void @use(ptr [[SLOT]])
; CHECK-NEXT: lifetime.end{{.*}}[[SLOT]])
define void @in_a_loop(i1 %again) {
entry:
  br label %loop
loop:
  call void @has_a_slot()
  br i1 %again, label %loop, label %done
done:
  ret void
}

define internal void @forks(i1 %which) alwaysinline {
  br i1 %which, label %more, label %done
more:
  call void @use(ptr null)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @has_a_late_slot(
; CHECK-NEXT: %late = alloca i64
; CHECK-NEXT: br i1
define void @has_a_late_slot(i1 %which) {
  call void @forks(i1 %which)
  %late = alloca i64
  call void @use(ptr %late)
  ret void
}

define internal void @takes_a_copy(ptr byval([40 x i8]) align 8 %copy) alwaysinline {
  call void @use(ptr %copy)
  ret void
}

; CHECK-LABEL: @passes_by_value(
; CHECK-NEXT: [[COPY:%.*]] = alloca [40 x i8], align 8
; CHECK: call void @llvm.memcpy{{.*}}(ptr align 8 [[COPY]], ptr {{.*}}%p, i64 40,
; CHECK-NEXT: call void @use(ptr [[COPY]])
define void @passes_by_value(ptr %p) {
  call void @takes_a_copy(ptr byval([40 x i8]) align 8 %p)
  ret void
}

define internal void @has_a_buffer() {
  %buffer = alloca [512 x i8]
  call void @use(ptr %buffer)
  ret void
}

@table = global ptr @may_recurse

; CHECK-LABEL: @may_recurse(
; CHECK-NEXT: call void @has_a_buffer()
define void @may_recurse() {
  call void @has_a_buffer()
  ret void
}

; CHECK-LABEL: @cannot_recurse(
; CHECK: alloca [512 x i8]
define void @cannot_recurse(i1 %again) {
entry:
  br label %loop
loop:
  call void @has_a_buffer()
  br i1 %again, label %loop, label %done
done:
  ret void
}
