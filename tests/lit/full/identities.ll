; RUN: %opt -passes=lv-fold -S %s | FileCheck %s
; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s

declare void @use(...)

; CHECK-LABEL: @neutral_operand(
; CHECK-NEXT: ret i32 %x
define i32 @neutral_operand(i32 %x) {
  %a = add nsw i32 0, %x
  %b = sub i32 %a, 0
  %c = mul i32 %b, 1
  %d = and i32 -1, %c
  %e = or i32 %d, 0
  %f = xor i32 %e, 0
  %g = shl i32 %f, 0
  %h = lshr i32 %g, 0
  %i = ashr i32 %h, 0
  %j = udiv i32 %i, 1
  %k = sdiv i32 %j, 1
  ret i32 %k
}

; CHECK-LABEL: @absorbing_operand(
; CHECK-NEXT: @use(i32 0, i32 0, i32 -1, i32 0, i32 0)
define void @absorbing_operand(i32 %x) {
  %a = mul i32 %x, 0
  %b = and i32 0, %x
  %c = or i32 %x, -1
  %d = urem i32 %x, 1
  %e = shl i32 0, %x
  call void (...) @use(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e)
  ret void
}

; CHECK-LABEL: @same_operand(
; CHECK-NEXT: @use(i32 0, i32 0, i32 %x, i32 %x, i1 true, i1 false, i1 true)
define void @same_operand(i32 %x) {
  %a = sub i32 %x, %x
  %b = xor i32 %x, %x
  %c = and i32 %x, %x
  %d = or i32 %x, %x
  %e = icmp eq i32 %x, %x
  %f = icmp sgt i32 %x, %x
  %g = icmp ule i32 %x, %x
  call void (...) @use(i32 %a, i32 %b, i32 %c, i32 %d, i1 %e, i1 %f, i1 %g)
  ret void
}

; CHECK-LABEL: @undone(
; CHECK: @use(i8 %x, i8 %x, i1 %c)
define void @undone(i8 %x, i8 %y, i1 %c) {
  %wide = sext i8 %x to i32
  %narrow = trunc i32 %wide to i8
  %sum = add i8 %x, %y
  %back = sub i8 %sum, %y
  %not = xor i1 %c, true
  %not_not = xor i1 %not, true
  call void (...) @use(i8 %narrow, i8 %back, i1 %not_not)
  ret void
}

; CHECK-LABEL: @wrong_side(
; CHECK: @use(i32 %a, i32 %b, i32 %c)
define void @wrong_side(i32 %x) {
  %a = sub i32 0, %x
  %b = udiv i32 1, %x
  %c = shl i32 1, %x
  call void (...) @use(i32 %a, i32 %b, i32 %c)
  ret void
}

; CHECK-LABEL: @remainder_by_a_larger_number(
; CHECK: @use(i8 %small, i8 %may_be_equal)
define void @remainder_by_a_larger_number(i8 %x) {
  %small = and i8 %x, 7
  %below = urem i8 %small, 8
  %may_be_equal = urem i8 %small, 7
  call void (...) @use(i8 %below, i8 %may_be_equal)
  ret void
}

; CHECK-LABEL: @zero_offset_geps(
; CHECK: @use(ptr %p, ptr %p, ptr %p, ptr %second, <2 x ptr> %spread)
define void @zero_offset_geps(ptr %p) {
  %byte = getelementptr i8, ptr %p, i64 0
  %field = getelementptr inbounds { [4 x i8], i32 }, ptr %p, i32 0, i32 0, i64 0
  %zero = sub i64 4, 4
  %folded = getelementptr inbounds i32, ptr %p, i64 %zero
  %second = getelementptr { i8, i8 }, ptr %p, i32 0, i32 1
  %spread = getelementptr i8, ptr %p, <2 x i64> zeroinitializer
  call void (...) @use(ptr %byte, ptr %field, ptr %folded, ptr %second, <2 x ptr> %spread)
  ret void
}

; CHECK-LABEL: @extract_of_insert(
; CHECK: @use(i32 %x, ptr %p, i32 %y)
define void @extract_of_insert(i32 %x, i32 %y, ptr %p) {
  %one = insertvalue { i32, ptr } poison, i32 %x, 0
  %two = insertvalue { i32, ptr } %one, ptr %p, 1
  %three = insertvalue { i32, ptr } %two, i32 %y, 0
  %a = extractvalue { i32, ptr } %two, 0
  %b = extractvalue { i32, ptr } %three, 1
  %c = extractvalue { i32, ptr } %three, 0
  call void (...) @use(i32 %a, ptr %b, i32 %c)
  ret void
}

; CHECK-LABEL: @member_partly_overwritten(
; CHECK-NOT: ret [2 x i8] %pair
; CHECK: ret [2 x i8] %
define [2 x i8] @member_partly_overwritten([2 x i8] %pair) {
  %one = insertvalue { [2 x i8] } poison, [2 x i8] %pair, 0
  %two = insertvalue { [2 x i8] } %one, i8 9, 0, 1
  %member = extractvalue { [2 x i8] } %two, 0
  ret [2 x i8] %member
}
