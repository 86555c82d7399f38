; A load of the alloca whose life has ended would be reported.
; RUN: %opt -passes=lv-promote -S %s | FileCheck %s

; CHECK: %chosen = select i1 %c, ptr %ended, ptr %living
; CHECK-NEXT: load i32, ptr %chosen
define i32 @f(i1 %c) sanitize_address {
  %ended = alloca i32
  %living = alloca i32
  store i32 7, ptr %living
  call void @llvm.lifetime.start.p0(i64 -1, ptr %ended)
  call void @use(ptr %ended)
  call void @llvm.lifetime.end.p0(i64 -1, ptr %ended)
  %chosen = select i1 %c, ptr %ended, ptr %living
  %value = load i32, ptr %chosen
  ret i32 %value
}

declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)

declare void @use(ptr)
