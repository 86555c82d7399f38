; RUN: %opt -passes=lv-promote -S %s -o %t && FileCheck %s --implicit-check-not=alloca <%t
; RUN: %judged
target datalayout = "e-i64:64-n8:16:32:64"

; CHECK-LABEL: @counts(
; CHECK: phi i32
define i32 @counts(i2 noundef %n) {
entry:
  %count = alloca i32
  store i32 0, ptr %count
  br label %loop
loop:
  %old = load i32, ptr %count
  %new = add i32 %old, 1
  store i32 %new, ptr %count
  %limit = zext i2 %n to i32
  %again = icmp ult i32 %new, %limit
  br i1 %again, label %loop, label %done
done:
  %result = load i32, ptr %count
  ret i32 %result
}

; CHECK-LABEL: @joins_halves(
; CHECK: shl i64 %{{.*}}, 32
define i64 @joins_halves(i32 noundef %low, i32 noundef %high) {
  %pair = alloca [2 x i32]
  %second = getelementptr i8, ptr %pair, i64 4
  store i32 %low, ptr %pair
  store i32 %high, ptr %second
  %both = load i64, ptr %pair, align 4
  ret i64 %both
}

; CHECK-LABEL: @reads_a_fill_through_a_copy(
; CHECK-NEXT: ret i16 1799
define i16 @reads_a_fill_through_a_copy() {
  %filled = alloca [32 x i8]
  %copy = alloca [32 x i8]
  call void @llvm.memset.p0.i64(ptr %filled, i8 7, i64 32, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %filled, i64 32, i1 false)
  %inside = getelementptr i8, ptr %copy, i64 10
  %value = load i16, ptr %inside, align 1
  ret i16 %value
}

; The load must happen where the copy did.
; CHECK-LABEL: @reads_what_was_copied_in(
; CHECK-NEXT: [[OLD:%.*]] = load i32, ptr %p
; CHECK-NEXT: store i32 0, ptr %p
; CHECK-NEXT: ret i32 [[OLD]]
define i32 @reads_what_was_copied_in(ptr noundef %p) {
  %copy = alloca [16 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %p, i64 16, i1 false)
  store i32 0, ptr %p, align 1
  %value = load i32, ptr %copy, align 1
  ret i32 %value
}

; CHECK-LABEL: @follows_a_held_address(
; CHECK-NEXT: ret i32 %x
define i32 @follows_a_held_address(i32 %x) {
  %value = alloca i32
  %holder = alloca ptr
  store ptr %value, ptr %holder
  %address = load ptr, ptr %holder
  store i32 %x, ptr %address
  %result = load i32, ptr %value
  ret i32 %result
}

; CHECK-LABEL: @chooses_an_address(
; CHECK: select i1 %c, i32 %x, i32 %y
define i32 @chooses_an_address(i1 noundef %c, i32 %x, i32 %y) {
  %first = alloca i32
  %second = alloca i32
  store i32 %x, ptr %first
  store i32 %y, ptr %second
  %chosen = select i1 %c, ptr %first, ptr %second
  %result = load i32, ptr %chosen
  ret i32 %result
}
