; RUN: %opt -passes=lv-optimize -S %s -o %t && %judged
; RUN: %opt -passes=lv-thread,lv-combine,lv-pipeline -S %s -o %t && %judged

; A call that reads nothing may still unwind, past the store that would have overwritten an earlier one.
declare void @see(...) memory(inaccessiblemem: readwrite) nounwind willreturn

define internal void @fail_if(i1 %must) memory(none) willreturn personality ptr @see {
  br i1 %must, label %fail, label %pass
fail:
  resume i8 0
pass:
  ret void
}

define void @to_the_caller(ptr noundef %progress, i1 noundef %must) {
  store i16 1000, ptr %progress
  call void @fail_if(i1 %must)
  store i16 2000, ptr %progress
  ret void
}

define void @to_the_caller_despite_noalias(ptr noalias noundef %progress, i1 noundef %must) {
  store i16 1000, ptr %progress
  call void @fail_if(i1 %must)
  store i16 2000, ptr %progress
  ret void
}

define i16 @to_a_landing_pad(i1 noundef %must) personality ptr @see {
entry:
  %progress = alloca i16
  store i16 1000, ptr %progress
  invoke void @fail_if(i1 %must) to label %passed unwind label %failed
passed:
  store i16 2000, ptr %progress
  ret i16 0
failed:
  %exception = landingpad i8 cleanup
  %reached = load volatile i16, ptr %progress
  ret i16 %reached
}
