; The call never comes back, so the return behind it has no value to pass on.
declare i64 @llvm.experimental.deoptimize.i64(...)

define i64 @give_up(i64 %state) {
  %result = call i64 (...) @llvm.experimental.deoptimize.i64() [ "deopt"(i64 %state) ]
  ret i64 %result
}
