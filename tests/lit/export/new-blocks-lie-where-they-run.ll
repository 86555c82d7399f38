; An inlined body lies between the two parts of its call's block, with its loop whole and its cold code last.
; RUN: %opt -passes=lv-inline -S %s | FileCheck %s

declare i1 @step(i32)
declare void @fail() noreturn

define internal void @callee() alwaysinline {
entry:
  %ok = call i1 @step(i32 1)
  br i1 %ok, label %header, label %failed
failed:
  call void @fail()
  unreachable
header:
  %done = call i1 @step(i32 2)
  br i1 %done, label %exit, label %body
exit:
  call i1 @step(i32 4)
  ret void
body:
  call i1 @step(i32 3)
  br label %header
}

; CHECK-LABEL: @caller(
; CHECK: @step(i32 0)
; CHECK: @step(i32 1)
; CHECK: @step(i32 2)
; CHECK: @step(i32 3)
; CHECK: @step(i32 4)
; CHECK: @step(i32 5)
; CHECK: @step(i32 6)
; CHECK: @fail()
define void @caller() {
entry:
  %c = call i1 @step(i32 0)
  br i1 %c, label %last, label %calls
calls:
  call void @callee()
  call i1 @step(i32 5)
  br label %last
last:
  call i1 @step(i32 6)
  ret void
}
