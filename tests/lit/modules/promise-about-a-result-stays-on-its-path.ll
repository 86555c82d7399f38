; RUN: %opt -passes=lv-tier -S %s | FileCheck %s
; RUN: %opt -passes='lv-tier<release>' -S %s | FileCheck %s

; What a call site promises of a result holds for an inner call only if that call's value goes nowhere else,
; and is sure to be returned.
declare ptr @find()
declare void @note(ptr) nounwind willreturn
declare void @may_exit()
declare i8 @left()
declare i8 @right()

define internal ptr @find_and_note() alwaysinline {
  %found = call ptr @find()
  call void @note(ptr %found)
  ret ptr %found
}

; CHECK-LABEL: define {{.*}}@also_used_inside(
; CHECK-NOT: nonnull {{.*}}@find(
; CHECK: ret
define ptr @also_used_inside() {
  %found = call nonnull ptr @find_and_note()
  ret ptr %found
}

define internal ptr @find_or_exit() alwaysinline {
  %found = call ptr @find()
  call void @may_exit()
  ret ptr %found
}

; CHECK-LABEL: define {{.*}}@not_always_returned(
; CHECK-NOT: {{noundef|dereferenceable}}{{.*}}@find(
; CHECK: ret
define ptr @not_always_returned() {
  %found = call noundef dereferenceable(8) ptr @find_or_exit()
  ret ptr %found
}

define internal i8 @one_side(i1 %is_left) alwaysinline {
entry:
  br i1 %is_left, label %left, label %right
left:
  %low = call range(i8 0, 10) i8 @left()
  ret i8 %low
right:
  %high = call range(i8 5, 50) i8 @right()
  ret i8 %high
}

; CHECK-LABEL: define {{.*}}@each_return_has_its_own(
; CHECK-NOT: {{i8 5, .*@left|, 10\).*@right}}
; CHECK: ret
define i8 @each_return_has_its_own(i1 %is_left) {
  %either = call range(i8 0, 40) i8 @one_side(i1 %is_left)
  ret i8 %either
}
