; RUN: %opt -passes=lv-pipeline -S %s %unchanged

declare void @use(...)

; -0.0 compares equal to 0.0.
define void @equal_to_zero(double %x, double %y) {
  %zero = fcmp oeq double %x, 0.0
  %picked = select i1 %zero, double 0.0, double %x
  br i1 %zero, label %yes, label %no
yes:
  call void (...) @use(double %x, double %picked)
  ret void
no:
  ret void
}

; With a NaN, neither `<` nor `>=` holds.
define void @not_less(double %x, double %y) {
  %less = fcmp olt double %x, %y
  br i1 %less, label %yes, label %no
yes:
  ret void
no:
  %at_least = fcmp oge double %x, %y
  %sum = fadd double %x, %y
  %back = fsub double %sum, %y
  %self = fcmp une double %x, %x
  call void (...) @use(i1 %at_least, double %back, i1 %self)
  ret void
}

define double @rounding_is_not_undone(double %x) {
  %narrow = fptrunc double %x to float
  %wide = fpext float %narrow to double
  ret double %wide
}
