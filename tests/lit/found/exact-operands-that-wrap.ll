; The checker knows both operands, and the solver only their ranges. Both must find the difference to be poison.
; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s

; CHECK: ret i1 false
define i1 @wraps(i1 %x) {
  %c = icmp ne i1 %x, true
  call void @llvm.assume(i1 %c)
  %d = sub nuw i1 %x, %c
  ret i1 %d
}
