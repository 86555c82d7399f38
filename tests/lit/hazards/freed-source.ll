; A copy outlives its source, which `restrict` does not keep from being freed through another pointer.
; RUN: %opt -passes=lv-dse -S %s | FileCheck %s
; RUN: %opt -passes=lv-optimize -S %s | FileCheck %s

declare void @release_all()
declare void @release(ptr nocapture) memory(argmem: readwrite) nounwind willreturn nosync

; CHECK-LABEL: @load(
; CHECK: call void @release_all
; CHECK-NEXT: load i64, ptr %copy
define i64 @load(ptr noalias %from) {
  %copy = alloca [32 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %from, i64 32, i1 false)
  call void @release_all()
  %v = load i64, ptr %copy
  ret i64 %v
}

; CHECK-LABEL: @load_of_what_is_only_read(
; CHECK: call void @release(
; CHECK-NEXT: load i64, ptr %copy
define i64 @load_of_what_is_only_read(ptr noalias readonly %from, ptr %owner) {
  %copy = alloca [32 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %from, i64 32, i1 false)
  call void @release(ptr %owner)
  %v = load i64, ptr %copy
  ret i64 %v
}

; CHECK-LABEL: @second_copy(
; CHECK: call void @release_all
; CHECK-NEXT: @llvm.memcpy.p0.p0.i64(ptr %to, ptr %copy,
define void @second_copy(ptr noalias %to, ptr noalias %from) {
  %copy = alloca [32 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %from, i64 32, i1 false)
  call void @release_all()
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %copy, i64 32, i1 false)
  ret void
}
