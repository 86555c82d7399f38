; Code moves only to a function whose target can run it, and passes its vectors in the same way.
; RUN: %opt -passes=lv-inline -S %s | FileCheck %s

target triple = "x86_64-unknown-linux-gnu"

declare void @takes_a_vector(<8 x float>)
declare void @work()
@cell = global i16 0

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

define void @clears(ptr %p) "target-features"="+avx" {
  store <8 x float> zeroinitializer, ptr %p
  ret void
}

define void @calls_wide_code(ptr %p) {
  call void @clears(ptr %p)
  ret void
}

; CHECK-LABEL: @inlines_what_the_callee_could_not(
; CHECK-NEXT: store <8 x float>
define void @inlines_what_the_callee_could_not(ptr %p) "target-features"="+avx" {
  call void @calls_wide_code(ptr %p)
  ret void
}

define void @ping() alwaysinline "target-features"="+bmi" {
  store volatile <2 x i8> zeroinitializer, ptr @cell
  call void @pong()
  ret void
}

define void @pong() alwaysinline "target-features"="+popcnt" {
  store volatile <2 x i8> zeroinitializer, ptr @cell
  call void @ping()
  ret void
}

; CHECK-LABEL: @leaves_a_cycle(
; CHECK-NEXT: store volatile
; CHECK-NEXT: call void @pong()
; CHECK-NEXT: ret void
define void @leaves_a_cycle() "target-features"="+bmi,+popcnt" {
  call void @ping()
  ret void
}

define void @calls_plain_code() {
  call void @work()
  call void @work()
  call void @work()
  ret void
}

; CHECK-LABEL: @has_no_more_room_for_other_code(
; CHECK-NEXT: call void @calls_plain_code()
define void @has_no_more_room_for_other_code() "target-features"="+avx" {
  call void @calls_plain_code()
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
