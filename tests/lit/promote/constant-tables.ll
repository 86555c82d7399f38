; RUN: %opt -passes=lv-promote -S %s | FileCheck %s

@table = constant [64 x i32] zeroinitializer, align 4
@other = constant [64 x i32] zeroinitializer, align 4
@variable = global [64 x i32] zeroinitializer, align 4

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @reads(ptr nocapture readonly)
declare void @keeps(ptr readonly)

; CHECK-LABEL: @read_in_place(
; CHECK-NEXT: getelementptr {{.*}} ptr @table, i64 %i
; CHECK-NEXT: call void @reads(ptr @table)
define i32 @read_in_place(i64 %i) {
  %copy = alloca [64 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @table, i64 256, i1 false)
  %at = getelementptr i32, ptr %copy, i64 %i
  call void @reads(ptr %copy)
  %value = load i32, ptr %at
  ret i32 %value
}

; CHECK-LABEL: @written(
; CHECK-NEXT: alloca
define i32 @written(i64 %i, i64 %j) {
  %copy = alloca [64 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @table, i64 256, i1 false)
  %to = getelementptr i32, ptr %copy, i64 %j
  store i32 1, ptr %to
  %at = getelementptr i32, ptr %copy, i64 %i
  %value = load i32, ptr %at
  ret i32 %value
}

; CHECK-LABEL: @written_through_a_phi(
; CHECK-NEXT: alloca
define i32 @written_through_a_phi(i64 %i, i1 %c, ptr %elsewhere) {
  %copy = alloca [64 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @table, i64 256, i1 false)
  %at = getelementptr i32, ptr %copy, i64 %i
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %to = phi ptr [ %at, %side ], [ %elsewhere, %0 ]
  store i32 1, ptr %to
  %value = load i32, ptr %at
  ret i32 %value
}

; CHECK-LABEL: @address_is_seen(
; CHECK-NEXT: alloca
define void @address_is_seen() {
  %copy = alloca [64 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @table, i64 256, i1 false)
  call void @keeps(ptr %copy)
  ret void
}

; CHECK-LABEL: @two_originals(
; CHECK-NEXT: alloca
define void @two_originals() {
  %copy = alloca [64 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @table, i64 256, i1 false)
  call void @reads(ptr %copy)
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @other, i64 256, i1 false)
  call void @reads(ptr %copy)
  ret void
}

; CHECK-LABEL: @original_may_change(
; CHECK-NEXT: alloca
define void @original_may_change() {
  %copy = alloca [64 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @variable, i64 256, i1 false)
  call void @reads(ptr %copy)
  ret void
}

; CHECK-LABEL: @better_aligned(
; CHECK-NEXT: alloca
define void @better_aligned() {
  %copy = alloca [64 x i32], align 16
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @table, i64 256, i1 false)
  call void @reads(ptr %copy)
  ret void
}
