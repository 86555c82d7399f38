; RUN: %opt -passes=lv-tier -S %s | FileCheck %s
; RUN: %opt -passes='lv-tier<release>' -S %s | FileCheck %s

; The callee of a byval argument has a copy of its own, also once it is inlined.
%Record = type { i64, [5 x i64] }
declare void @takes(ptr byval(%Record))

define internal void @clear(ptr byval(%Record) %own) alwaysinline {
  store volatile i64 0, ptr %own
  ret void
}

; CHECK-LABEL: define {{.*}}@original_is_not_written(
; CHECK-NOT: store volatile i64 0, ptr %record,
; CHECK: ret i64 {{%|31}}
define i64 @original_is_not_written(ptr %record) {
  store i64 31, ptr %record
  call void @clear(ptr byval(%Record) %record)
  %first = load i64, ptr %record
  ret i64 %first
}

define internal i64 @clear_other(ptr byval(%Record) readonly %own, ptr %other) alwaysinline {
  store i64 0, ptr %other
  %first = load i64, ptr %own
  ret i64 %first
}

; CHECK-LABEL: define {{.*}}@copy_is_not_written(
; CHECK-NOT: store i64 0, ptr %record,{{[[:print:][:space:]]*}}load i64, ptr %record,
; CHECK: ret i64 {{%|31}}
define i64 @copy_is_not_written(ptr %record) {
  store i64 31, ptr %record
  %first = call i64 @clear_other(ptr byval(%Record) %record, ptr %record)
  ret i64 %first
}

define internal void @pass_on(ptr %record) alwaysinline {
  call void @takes(ptr byval(%Record) %record)
  ret void
}

; On a byval parameter, readonly would forbid @takes to write its copy.
; CHECK-LABEL: define {{.*}}@readonly_is_not_passed_on(
; CHECK-NOT: @takes({{.*}}readonly
; CHECK: ret void
define void @readonly_is_not_passed_on(ptr %record) {
  call void @pass_on(ptr readonly %record)
  ret void
}
