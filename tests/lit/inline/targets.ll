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

define { i32, i32 } @makes_a_pair(i32 %x) {
  %pair = insertvalue { i32, i32 } zeroinitializer, i32 %x, 1
  ret { i32, i32 } %pair
}

define i32 @passed_a_pair(i32 %x) {
  %pair = call { i32, i32 } @makes_a_pair(i32 %x)
  %second = extractvalue { i32, i32 } %pair, 1
  ret i32 %second
}

; CHECK-LABEL: @goes_by_the_calls_that_are_left(
; CHECK-NOT: call
; CHECK: ret i32
define i32 @goes_by_the_calls_that_are_left(i32 %x) "target-features"="+avx" {
  %result = call i32 @passed_a_pair(i32 %x)
  ret i32 %result
}

define void @calls_wide_code() {
  call void @wide()
  ret void
}

; CHECK-LABEL: @inlines_what_the_callee_could_not(
; CHECK-NEXT: call void @work()
define void @inlines_what_the_callee_could_not() "target-features"="+avx" {
  call void @calls_wide_code()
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
