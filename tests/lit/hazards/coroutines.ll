; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s

@per_thread = thread_local global i32 0
declare void @use(...)
declare i64 @thread_id() memory(none) nounwind willreturn

; A coroutine may resume on another thread.
; CHECK-LABEL: @resumes_elsewhere(
; CHECK: call ptr @llvm.threadlocal.address
; CHECK: call i64 @thread_id()
; CHECK: call token @llvm.coro.save
; CHECK: %state = call i8 @llvm.coro.suspend
; CHECK-NEXT: switch i8 %state
; CHECK: call ptr @llvm.threadlocal.address
; CHECK: call i64 @thread_id()
; CHECK: load i32, ptr %p
define ptr @resumes_elsewhere(ptr %p) presplitcoroutine {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %handle = call ptr @llvm.coro.begin(token %id, ptr null)
  %here = call ptr @llvm.threadlocal.address.p0(ptr @per_thread)
  %me = call i64 @thread_id()
  call void (...) @use(ptr %here, i64 %me)
  store i32 1, ptr %p
  %saved = call token @llvm.coro.save(ptr %handle)
  %state = call i8 @llvm.coro.suspend(token %saved, i1 false)
  switch i8 %state, label %suspend [ i8 0, label %resume
                                     i8 1, label %suspend ]
resume:
  %there = call ptr @llvm.threadlocal.address.p0(ptr @per_thread)
  %you = call i64 @thread_id()
  %v = load i32, ptr %p
  call void (...) @use(ptr %there, i64 %you, i32 %v)
  br label %suspend
suspend:
  ret ptr %handle
}
