; The LangRef lets a store of an aggregate spoil its padding, but LLVM's own code never does.
; RUN: %opt -passes=lv-promote -S %s -o %t && FileCheck %s <%t
; RUN: %judged
target datalayout = "e-i64:64-n8:16:32:64"

; CHECK-LABEL: @in_one_block(
; CHECK-NEXT: ret i8 1
define i8 @in_one_block() {
  %slot = alloca { i8, i32 }
  store i64 72340172838076673, ptr %slot, align 4
  store { i8, i32 } zeroinitializer, ptr %slot
  %padding = getelementptr i8, ptr %slot, i64 2
  %kept = load i8, ptr %padding
  ret i8 %kept
}

; CHECK-LABEL: @behind_a_join(
; CHECK: phi i8
define i8 @behind_a_join(i1 noundef %c) {
entry:
  %slot = alloca { i8, i32 }
  %padding = getelementptr i8, ptr %slot, i64 2
  store i8 1, ptr %padding
  br i1 %c, label %other, label %join
other:
  store i8 2, ptr %padding
  br label %join
join:
  store { i8, i32 } poison, ptr %slot
  %kept = load i8, ptr %padding
  ret i8 %kept
}
