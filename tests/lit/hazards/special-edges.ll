; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s

declare i32 @may_throw()
declare i32 @quiet() nounwind
declare i32 @save_context(ptr) returns_twice nounwind
declare void @use(...)
declare i32 @personality(...)

; CHECK-LABEL: @asm_goto(
; CHECK: callbr i32 asm
; CHECK: phi i32
define i32 @asm_goto() {
  %result = callbr i32 asm "", "=r,!i"() to label %normal [label %jumped]
normal:
  br label %join
jumped:
  br label %join
join:
  %v = phi i32 [ %result, %normal ], [ 0, %jumped ]
  ret i32 %v
}

; CHECK-LABEL: @phi_of_an_invoke_result(
; CHECK: invoke i32 @may_throw()
; CHECK: call i32 @quiet()
; CHECK: landingpad
define i32 @phi_of_an_invoke_result(i1 %c) personality ptr @personality {
  br i1 %c, label %one, label %two
one:
  %a = invoke i32 @may_throw() to label %empty unwind label %pad
empty:
  br label %join
two:
  %b = invoke i32 @quiet() to label %join unwind label %pad
pad:
  %from = phi i32 [ 1, %one ], [ 2, %two ]
  %e = landingpad { ptr, i32 } catch ptr null
  br label %join
join:
  %v = phi i32 [ %a, %empty ], [ %b, %two ], [ %from, %pad ]
  ret i32 %v
}

; CHECK-LABEL: @empty_cycle(
; CHECK-NOT: {{ret void|unreachable}}
; CHECK: br label
; CHECK-NOT: {{ret void|unreachable}}
; CHECK: {{^}}}
define void @empty_cycle(i1 %c) {
  br i1 %c, label %ping, label %pong
ping:
  br label %pong
pong:
  br label %ping
}

; The slot never escapes, and still the second return sees the later store.
; CHECK-LABEL: @returns_twice(
; CHECK: load volatile i32
define i32 @returns_twice(ptr %context) {
  %slot = alloca i32
  store volatile i32 1, ptr %slot
  %r = call i32 @save_context(ptr %context)
  %v = load volatile i32, ptr %slot
  store volatile i32 2, ptr %slot
  call void (...) @use(i32 %v)
  ret i32 %r
}

; A swifterror slot may not pass through a select or a PHI, and what is stored there is not a plain value.
declare swiftcc void @fails(ptr swifterror)

; CHECK-LABEL: @swift_error(
; CHECK: call swiftcc void @fails(
; CHECK: load ptr
define ptr @swift_error() {
  %error = alloca swifterror ptr
  store ptr null, ptr %error
  call swiftcc void @fails(ptr swifterror %error)
  %v = load ptr, ptr %error
  ret ptr %v
}
