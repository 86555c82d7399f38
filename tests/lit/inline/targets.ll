; Code moves only to a function whose target can run it, and passes its vectors in the same way.
; RUN: %opt -passes=lv-inline -S %s | FileCheck %s

target triple = "x86_64-unknown-linux-gnu"

declare void @takes_a_vector(<8 x float>)
declare void @work()

define void @plain() {
  call void @work()
  ret void
}

define void @wide() "target-features"="+avx" {
  call void @work()
  ret void
}

define void @passes_a_vector() {
  call void @takes_a_vector(<8 x float> zeroinitializer)
  ret void
}

define void @comes_to_pass_one() {
  call void @passes_a_vector()
  ret void
}

define double @rounds_as_usual(double %x) {
  %sum = fadd double %x, 0.1
  ret double %sum
}

; CHECK-LABEL: @on_a_wide_target(
; CHECK-NEXT: call void @work()
; CHECK-NEXT: call void @comes_to_pass_one()
define void @on_a_wide_target() "target-features"="+avx" {
  call void @plain()
  call void @comes_to_pass_one()
  ret void
}

; CHECK-LABEL: @on_a_plain_target(
; CHECK-NEXT: call void @wide()
define void @on_a_plain_target() {
  call void @wide()
  ret void
}

; CHECK-LABEL: @is_strict(
; CHECK-NEXT: call double @rounds_as_usual
define double @is_strict(double %x) strictfp {
  %sum = call double @rounds_as_usual(double %x) strictfp
  ret double %sum
}
