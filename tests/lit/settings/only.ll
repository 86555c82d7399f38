; RUN: env LV_ONLY='parse_*, MAIN' %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='function(lv-fold<only=parse_*>,lv-fold<only=m??n>)' -S %s | FileCheck %s
; RUN: env LV_ONLY=parse %opt -passes=lv-pipeline -S %s %unchanged

; CHECK-LABEL: @parse_number(
; CHECK-NEXT: ret i32 3
define i32 @parse_number() {
  %v = add i32 1, 2
  ret i32 %v
}

; CHECK-LABEL: @domain(
; CHECK-NEXT: add i32 1, 2
define i32 @domain() {
  %v = add i32 1, 2
  ret i32 %v
}

; CHECK-LABEL: @main(
; CHECK-NEXT: ret i32 3
define i32 @main() {
  %v = add i32 1, 2
  ret i32 %v
}
