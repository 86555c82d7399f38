; RUN: %opt -passes=lv-fold -S %s | FileCheck %s
; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s

declare void @use(...)
declare i1 @again()

; CHECK-LABEL: @through_phis_and_branches(
; CHECK: ret i32 8
define i32 @through_phis_and_branches(i32 %x) {
entry:
  %known = icmp ult i32 1, 2
  br i1 %known, label %yes, label %no
yes:
  br label %join
no:
  br label %join
join:
  %v = phi i32 [ 7, %yes ], [ %x, %no ]
  %r = add i32 %v, 1
  ret i32 %r
}

; Only an optimist finds this: %v is 1 as long as the edge that would change it is never taken.
; CHECK-LABEL: @around_a_loop(
; CHECK: ret i32 1
define i32 @around_a_loop() {
entry:
  br label %loop
loop:
  %v = phi i32 [ 1, %entry ], [ %w, %latch ]
  %odd = icmp ne i32 %v, 1
  br i1 %odd, label %change, label %latch
change:
  br label %latch
latch:
  %w = phi i32 [ %v, %loop ], [ 2, %change ]
  %more = call i1 @again()
  br i1 %more, label %loop, label %end
end:
  ret i32 %w
}

; CHECK-LABEL: @counter_is_no_constant(
; CHECK: ret i32 %
define i32 @counter_is_no_constant() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = call i1 @again()
  br i1 %more, label %loop, label %end
end:
  ret i32 %i
}

; CHECK-LABEL: @selects(
; CHECK-NEXT: @use(i32 %x, i32 4, i32 %x)
define void @selects(i32 %x, i1 %c) {
  %known = select i1 false, i32 1, i32 %x
  %four = add i32 2, 2
  %same = select i1 %c, i32 %four, i32 4
  %twice = select i1 %c, i32 %x, i32 %x
  call void (...) @use(i32 %known, i32 %same, i32 %twice)
  ret void
}

; CHECK-LABEL: @casts(
; CHECK-NEXT: @use(i64 255, i33 -1, i3 -4)
define void @casts() {
  %a = zext i8 -1 to i64
  %b = sext i1 true to i33
  %c = trunc i64 4294967300 to i3
  call void (...) @use(i64 %a, i33 %b, i3 %c)
  ret void
}

; CHECK-LABEL: @flagged(
; CHECK-NEXT: @use(i8 3, i8 2, i8 3, i1 true, i16 5)
define void @flagged() {
  %a = add nuw nsw i8 1, 2
  %b = sdiv exact i8 6, 3
  %c = or disjoint i8 1, 2
  %d = icmp samesign ult i8 1, 2
  %e = zext nneg i8 5 to i16
  call void (...) @use(i8 %a, i8 %b, i8 %c, i1 %d, i16 %e)
  ret void
}

; CHECK-LABEL: @intrinsics(
; CHECK-NEXT: @use(i8 1, i8 -1, i8 -1, i8 1, i8 7, i8 3, i8 3, i8 2, i16 513, i8 -128, i8 3, i8 -64)
define void @intrinsics() {
  %umin = call i8 @llvm.umin.i8(i8 -1, i8 1)
  %umax = call i8 @llvm.umax.i8(i8 -1, i8 1)
  %smin = call i8 @llvm.smin.i8(i8 -1, i8 1)
  %smax = call i8 @llvm.smax.i8(i8 -1, i8 1)
  %abs = call i8 @llvm.abs.i8(i8 -7, i1 true)
  %ones = call i8 @llvm.ctpop.i8(i8 28)
  %leading = call i8 @llvm.ctlz.i8(i8 28, i1 true)
  %trailing = call i8 @llvm.cttz.i8(i8 28, i1 false)
  %bytes = call i16 @llvm.bswap.i16(i16 258)
  %bits = call i8 @llvm.bitreverse.i8(i8 1)
  %left = call i8 @llvm.fshl.i8(i8 1, i8 -128, i8 9)
  %right = call i8 @llvm.fshr.i8(i8 1, i8 -128, i8 9)
  call void (...) @use(i8 %umin, i8 %umax, i8 %smin, i8 %smax, i8 %abs, i8 %ones, i8 %leading, i8 %trailing, i16 %bytes, i8 %bits, i8 %left, i8 %right)
  ret void
}

; CHECK-LABEL: @saturation_and_overflow(
; CHECK: @use(i8 -1, i8 0, i8 127, i8 -128, i8 -56, i1 true)
define void @saturation_and_overflow() {
  %a = call i8 @llvm.uadd.sat.i8(i8 -2, i8 5)
  %b = call i8 @llvm.usub.sat.i8(i8 2, i8 5)
  %c = call i8 @llvm.sadd.sat.i8(i8 100, i8 100)
  %d = call i8 @llvm.ssub.sat.i8(i8 -100, i8 100)
  %both = call { i8, i1 } @llvm.smul.with.overflow.i8(i8 100, i8 2)
  %product = extractvalue { i8, i1 } %both, 0
  %overflow = extractvalue { i8, i1 } %both, 1
  call void (...) @use(i8 %a, i8 %b, i8 %c, i8 %d, i8 %product, i1 %overflow)
  ret void
}
