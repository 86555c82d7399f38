; RUN: %opt -passes=lv-optimize -S %s | FileCheck %s
; RUN: %opt -passes=lv-thread,lv-combine,lv-pipeline -S %s | FileCheck %s

; `make(&scratch); *out = scratch` is `make(out)` only where nobody can tell that `out` was written early.
declare void @make(ptr nocapture) nounwind willreturn
declare void @make_or_fail(ptr nocapture)
declare void @invert(ptr nocapture, ptr nocapture) nounwind willreturn
declare ptr @identity(ptr) memory(none) nounwind willreturn

; CHECK-LABEL: @callee_reads_it(
; CHECK: @invert(ptr {{[^%]*}}%scratch,
define void @callee_reads_it(ptr noalias writable dereferenceable(40) %out) {
  %scratch = alloca [5 x i64]
  call void @invert(ptr %scratch, ptr %out)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %scratch, i64 40, i1 false)
  ret void
}

; CHECK-LABEL: @callee_reads_an_alias(
; CHECK: @invert(ptr {{[^%]*}}%scratch,
define void @callee_reads_an_alias(ptr noalias writable dereferenceable(40) %out) {
  %scratch = alloca [5 x i64]
  %alias = call ptr @identity(ptr %out)
  call void @invert(ptr %scratch, ptr %alias)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %scratch, i64 40, i1 false)
  ret void
}

; CHECK-LABEL: @callee_may_know_it(
; CHECK: @make(ptr {{[^%]*}}%scratch)
define void @callee_may_know_it(ptr writable dereferenceable(40) %out) {
  %scratch = alloca [5 x i64]
  call void @make(ptr %scratch)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %scratch, i64 40, i1 false)
  ret void
}

; CHECK-LABEL: @handler_sees_it(
; CHECK: @make_or_fail(ptr {{[^%]*}}%scratch)
define void @handler_sees_it(ptr noalias writable dereferenceable(40) %out) {
  %scratch = alloca [5 x i64]
  call void @make_or_fail(ptr %scratch)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %scratch, i64 40, i1 false)
  ret void
}
