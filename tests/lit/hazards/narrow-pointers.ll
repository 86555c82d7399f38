; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s

target datalayout = "E-p:16:16-A5-p5:32:32"

; Offsets wrap at the width of an index.
; CHECK-LABEL: @offset_wraps(
; CHECK-NOT: ret i8 1
; CHECK: ret i8
define i8 @offset_wraps(ptr %p) {
  %same = getelementptr i8, ptr %p, i32 65536
  store i8 1, ptr %p
  store i8 2, ptr %same
  %v = load i8, ptr %p
  ret i8 %v
}

; CHECK-LABEL: @offsets_add_up_to_a_wrap(
; CHECK-NOT: ret i8 1
; CHECK: ret i8
define i8 @offsets_add_up_to_a_wrap(ptr %p) {
  %a = getelementptr i8, ptr %p, i16 32767
  %b = getelementptr i8, ptr %a, i16 32767
  %same = getelementptr i8, ptr %b, i16 2
  store i8 1, ptr %p
  store i8 2, ptr %same
  %v = load i8, ptr %p
  ret i8 %v
}

; CHECK-LABEL: @integer_does_not_fit(
; CHECK-NOT: ret i32 %x
; CHECK: ret i32
define i32 @integer_does_not_fit(i32 %x) {
  %p = inttoptr i32 %x to ptr
  %back = ptrtoint ptr %p to i32
  ret i32 %back
}

; CHECK-LABEL: @stack_may_start_at_zero(
; CHECK: ret i1 %
define i1 @stack_may_start_at_zero() {
  %slot = alloca i8, addrspace(5)
  %null = icmp eq ptr addrspace(5) %slot, null
  ret i1 %null
}

; CHECK-LABEL: @size_unknown_until_run_time(
; CHECK: ret i8 %
define i8 @size_unknown_until_run_time(ptr %p) {
  %far = getelementptr inbounds i8, ptr %p, i16 40
  store i8 1, ptr %far
  store <vscale x 4 x i32> zeroinitializer, ptr %p
  %v = load i8, ptr %far
  ret i8 %v
}
