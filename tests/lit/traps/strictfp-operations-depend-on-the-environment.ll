; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; Constrained operations read the rounding mode and raise exceptions: they do
; not merge across a mode change, fold when inexact, or vanish when unused.
declare double @llvm.experimental.constrained.fdiv.f64(double, double, metadata, metadata)
declare void @change_rounding()
declare void @doubles(double, double)

; CHECK-LABEL: @across_mode_change(
; CHECK: call double @llvm.experimental.constrained.fdiv
; CHECK: call void @change_rounding()
; CHECK: call double @llvm.experimental.constrained.fdiv
define void @across_mode_change(double %x, double %y) strictfp {
  %a = call double @llvm.experimental.constrained.fdiv.f64(double %x, double %y, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  call void @change_rounding() strictfp
  %b = call double @llvm.experimental.constrained.fdiv.f64(double %x, double %y, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  call void @doubles(double %a, double %b) strictfp
  ret void
}

; CHECK-LABEL: @inexact_constant(
; CHECK: call void @doubles(double %
define void @inexact_constant() strictfp {
  %a = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 10.0, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  call void @doubles(double %a, double 0.0) strictfp
  ret void
}

; CHECK-LABEL: @unused_result(
; CHECK: call double @llvm.experimental.constrained.fdiv
define void @unused_result(double %x, double %y) strictfp {
  %a = call double @llvm.experimental.constrained.fdiv.f64(double %x, double %y, metadata !"round.tonearest", metadata !"fpexcept.strict") strictfp
  ret void
}
