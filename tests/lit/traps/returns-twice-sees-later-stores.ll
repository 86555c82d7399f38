; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; A returns_twice call comes back again after code that follows it has run, so
; stores on the first-return path are live and visible on the second.
@progress = global i32 0
declare i32 @save_context(ptr) returns_twice
declare void @restore_context(ptr) noreturn
declare void @pair(i32, i32)

; CHECK-LABEL: @second_return(
; CHECK: call i32 @save_context(
; CHECK-DAG: store volatile i32 2
; CHECK-DAG: store {{.*}}, ptr @progress
; CHECK-DAG: call void @pair(i32 %{{[^,]+}}, i32 %
define void @second_return(ptr %context) {
  %local = alloca i32
  store volatile i32 1, ptr %local
  store i32 1, ptr @progress
  %r = call i32 @save_context(ptr %context) returns_twice
  %first = icmp eq i32 %r, 0
  br i1 %first, label %work, label %back
work:
  store volatile i32 2, ptr %local
  store i32 2, ptr @progress
  call void @restore_context(ptr %context)
  unreachable
back:
  %a = load volatile i32, ptr %local
  %b = load i32, ptr @progress
  call void @pair(i32 %a, i32 %b)
  ret void
}
