; RUN: %opt -passes=lv-tier -S %s | FileCheck %s
; RUN: %opt -passes='lv-tier<release>' -S %s | FileCheck %s

; An argument escapes however it leaves: by way of the frame, in an aggregate, or with bits masked off.

; CHECK-LABEL: define {{.*}}@from_a_table(
; CHECK-NOT: {{nocapture|captures\(none\)}} {{[^,]*}}%kept
; CHECK: ret
define ptr @from_a_table(ptr %kept, i1 %which) noinline {
  %table = alloca [2 x ptr]
  store ptr %kept, ptr %table
  %other = getelementptr inbounds i8, ptr %table, i64 8
  store ptr null, ptr %other
  %index = zext i1 %which to i64
  %entry = getelementptr inbounds ptr, ptr %table, i64 %index
  %found = load ptr, ptr %entry
  ret ptr %found
}

; CHECK-LABEL: define {{.*}}@untagged(
; CHECK-NOT: {{nocapture|captures\(none\)}} {{[^,]*}}%kept
; CHECK: ret
define ptr @untagged(ptr %kept) noinline {
  %plain = call ptr @llvm.ptrmask.p0.i64(ptr %kept, i64 -8)
  ret ptr %plain
}

; CHECK-LABEL: define {{.*}}@wrapped(
; CHECK-NOT: {{nocapture|captures\(none\)}} {{[^,]*}}%kept
; CHECK: ret
define { i1, ptr } @wrapped(ptr %kept) noinline {
  %some = insertvalue { i1, ptr } { i1 true, ptr poison }, ptr %kept, 1
  ret { i1, ptr } %some
}

; CHECK-LABEL: define {{.*}}@writes_by_the_result(
; CHECK: ret i8 {{%|20}}
define i8 @writes_by_the_result() {
  %local = alloca i8
  %some = call { i1, ptr } @wrapped(ptr %local)
  %same = extractvalue { i1, ptr } %some, 1
  store i8 10, ptr %local
  store i8 20, ptr %same
  %seen = load i8, ptr %local
  ret i8 %seen
}
