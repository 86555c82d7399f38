; A copy leaves out what the arguments decide, and nothing that they do not.
; RUN: %opt -passes=lv-inline -S %s | FileCheck %s

@absent = extern_weak global i32
@counter = global i32 0
declare void @work(i32)

define internal i32 @picks(i32 %mode) alwaysinline {
entry:
  %level = and i32 %mode, 3
  switch i32 %level, label %done [ i32 1, label %one
                                   i32 2, label %two ]
one:
  call void @work(i32 1)
  br label %done
two:
  br label %done
done:
  %result = phi i32 [ 0, %entry ], [ 10, %one ], [ 5, %two ]
  ret i32 %result
}

; The first result decides the second call.
; CHECK-LABEL: @one_after_the_other(
; CHECK-NEXT: call void @work(i32 1)
; CHECK-NEXT: ret i32 10
define i32 @one_after_the_other() {
  %first = call i32 @picks(i32 6)
  %second = call i32 @picks(i32 %first)
  ret i32 %second
}

define internal i1 @is_null(ptr %p) alwaysinline {
  %is_null = icmp eq ptr %p, null
  ret i1 %is_null
}

; CHECK-LABEL: @of_a_variable(
; CHECK-NEXT: ret i1 false
define i1 @of_a_variable() {
  %is_null = call i1 @is_null(ptr @counter)
  ret i1 %is_null
}

; CHECK-LABEL: @of_a_weak_symbol(
; CHECK-NEXT: icmp eq ptr @absent, null
define i1 @of_a_weak_symbol() {
  %is_null = call i1 @is_null(ptr @absent)
  ret i1 %is_null
}

define internal i1 @is_constant(i32 %x) alwaysinline {
  %is_constant = call i1 @llvm.is.constant.i32(i32 %x)
  ret i1 %is_constant
}

; A later caller may yet pass a constant.
; CHECK-LABEL: @is_not_constant_yet(
; CHECK-NEXT: @llvm.is.constant.i32(i32 %x)
define i1 @is_not_constant_yet(i32 %x) {
  %is_constant = call i1 @is_constant(i32 %x)
  ret i1 %is_constant
}

define internal void @enters_a_loop_twice(i1 %first, i1 %again) alwaysinline {
  br i1 %first, label %one, label %two
one:
  call void @work(i32 1)
  br label %two
two:
  call void @work(i32 2)
  br i1 %again, label %one, label %done
done:
  ret void
}

; CHECK-LABEL: @reaches_a_block_only_from_behind(
; CHECK-DAG: call void @work(i32 1)
; CHECK-DAG: call void @work(i32 2)
define void @reaches_a_block_only_from_behind(i1 %again) {
  call void @enters_a_loop_twice(i1 false, i1 %again)
  ret void
}

define internal i32 @increments() alwaysinline {
  %old = load i32, ptr @counter
  %new = add i32 %old, 1
  store i32 %new, ptr @counter
  ret i32 %new
}

; The callee's global is the caller's.
; RUN: %opt -passes='lv-inline(lv-optimize)' -S %s | FileCheck %s --check-prefix=SAME
; SAME-LABEL: @shares_a_global(
; SAME: ret i32 6
define i32 @shares_a_global() {
  store i32 5, ptr @counter
  call i32 @increments()
  %last = load i32, ptr @counter
  ret i32 %last
}
