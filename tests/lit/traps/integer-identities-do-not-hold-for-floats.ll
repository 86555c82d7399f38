; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; NaN, infinity and negative zero break x*0, x-x, x/x, x+0 and x==x.
declare void @use(double)
declare void @flag(i1)

; CHECK-LABEL: @no_constant_result(
; CHECK-COUNT-3: call void @use(double %
; CHECK: call void @flag(i1 %
define void @no_constant_result(double %x) {
  %prod = fmul double %x, 0.0
  call void @use(double %prod)
  %diff = fsub double %x, %x
  call void @use(double %diff)
  %quot = fdiv double %x, %x
  call void @use(double %quot)
  %same = fcmp oeq double %x, %x
  call void @flag(i1 %same)
  ret void
}

; CHECK-LABEL: @plus_zero(
; CHECK: [[S:%[^ ,)]+]] = fadd double
; CHECK: call void @use(double [[S]])
define void @plus_zero(double %x) {
  %sum = fadd double %x, 0.0
  call void @use(double %sum)
  ret void
}
