; RUN: %opt -passes=lv-promote -S %s | FileCheck %s --implicit-check-not=alloca
target datalayout = "E-i64:64-n8:16:32:64"

; CHECK-LABEL: @first_byte_is_the_highest(
; CHECK-NEXT: lshr i32 %x, 24
define i8 @first_byte_is_the_highest(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %byte = load i8, ptr %slot
  ret i8 %byte
}

; As one integer it would be poison if any lane were.
; CHECK-LABEL: @reads_a_lane(
; CHECK-NEXT: extractelement <4 x float> %v, i64 2
define float @reads_a_lane(<4 x float> %v) {
  %slot = alloca <4 x float>
  store <4 x float> %v, ptr %slot
  %third = getelementptr i8, ptr %slot, i64 8
  %lane = load float, ptr %third
  ret float %lane
}

; CHECK-LABEL: @a_copy_keeps_provenance(
; CHECK-NEXT: ret ptr %p
define ptr @a_copy_keeps_provenance(ptr %p) {
  %from = alloca ptr
  %to = alloca i64
  store ptr %p, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 8, i1 false)
  %same = load ptr, ptr %to
  ret ptr %same
}

; CHECK-LABEL: @stays(
; CHECK-NEXT: %shown = alloca
; CHECK-NEXT: %volatile = alloca
; CHECK-NEXT: %indexed = alloca
; CHECK-NEXT: %overrun = alloca
; CHECK-NEXT: %bit = alloca
define void @stays(i64 %k, i1 %c) {
  %shown = alloca i32
  %volatile = alloca i32
  %indexed = alloca [4 x i8]
  %overrun = alloca i16
  %bit = alloca i8
  call void (...) @use(ptr %shown)
  store volatile i32 1, ptr %volatile
  %element = getelementptr i8, ptr %indexed, i64 %k
  store i8 1, ptr %element
  store i32 1, ptr %overrun
  store i1 %c, ptr %bit
  %byte = load i8, ptr %bit
  call void (...) @use(i8 %byte)
  ret void
}

declare void @use(...)
