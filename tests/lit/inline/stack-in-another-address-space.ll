; The copy of the argument could not be an ordinary alloca.
; RUN: %opt -passes=lv-inline -S %s | FileCheck %s
target datalayout = "e-p:64:64-p5:32:32-A5"

; CHECK: call void @callee(ptr byval
define void @caller(ptr %p) {
  call void @callee(ptr byval([4 x i32]) %p)
  ret void
}

define internal void @callee(ptr byval([4 x i32]) %p) {
  call void @use(ptr %p)
  ret void
}

declare void @use(ptr)
