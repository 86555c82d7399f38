; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes=lv-fold,lv-gvn,lv-dce -S %s | FileCheck %s

declare i32 @pure(i32) memory(none) nounwind willreturn
declare range(i32 7, 8) i32 @seven(i32)
declare i32 @echo(i32 returned)
declare void @nothing(i32) memory(none) nounwind willreturn

; The return must give the call's own result, or the call must go too.
; CHECK-LABEL: @known_result(
; CHECK-NEXT: %v = musttail call
; CHECK-NEXT: ret i32 %v
define i32 @known_result(i32 %x) {
  %v = musttail call i32 @seven(i32 %x)
  ret i32 %v
}

; CHECK-LABEL: @returned_argument(
; CHECK-NEXT: %v = musttail call
; CHECK-NEXT: ret i32 %v
define i32 @returned_argument(i32 %x) {
  %v = musttail call i32 @echo(i32 %x)
  ret i32 %v
}

; CHECK-LABEL: @repeated(
; CHECK: ret i32 %
define i32 @repeated(i32 %x) {
  %first = call i32 @pure(i32 %x)
  %v = musttail call i32 @pure(i32 %x)
  ret i32 %v
}

; CHECK-LABEL: @deoptimize(
; CHECK: %v = call {{.*}}@llvm.experimental.deoptimize
; CHECK-NEXT: ret i1 %v
define i1 @deoptimize() {
  %v = call range(i1 0, 1) i1 (...) @llvm.experimental.deoptimize.i1() [ "deopt"() ]
  ret i1 %v
}
