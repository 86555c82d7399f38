; RUN: %opt -passes='lv-cse<conservative>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-cse<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<conservative>' -S %s | FileCheck %s

declare void @use(...)

; CHECK-LABEL: @commutative(
; CHECK: @use(i32 %add, i32 %mul, i32 %and, i32 %or, i32 %xor, i1 %eq, i1 %ne)
define void @commutative(i32 %a, i32 %b) {
  %add = add i32 %a, %b
  %mul = mul i32 %a, %b
  %and = and i32 %a, %b
  %or = or i32 %a, %b
  %xor = xor i32 %a, %b
  %eq = icmp eq i32 %a, %b
  %ne = icmp ne i32 %a, %b
  %add2 = add i32 %b, %a
  %mul2 = mul i32 %b, %a
  %and2 = and i32 %b, %a
  %or2 = or i32 %b, %a
  %xor2 = xor i32 %b, %a
  %eq2 = icmp eq i32 %b, %a
  %ne2 = icmp ne i32 %b, %a
  call void (...) @use(i32 %add2, i32 %mul2, i32 %and2, i32 %or2, i32 %xor2, i1 %eq2, i1 %ne2)
  ret void
}

; CHECK-LABEL: @scalar_kinds(
; CHECK: @use(i32 %div, i64 %cast, i1 %less, i32 %choice, ptr %gep, double %sum, double %neg, i1 %order)
define void @scalar_kinds(i32 %a, i32 %b, i1 %c, ptr %p, double %x) {
  %div = sdiv i32 %a, %b
  %cast = sext i32 %a to i64
  %less = icmp slt i32 %a, %b
  %choice = select i1 %c, i32 %a, i32 %b
  %gep = getelementptr i32, ptr %p, i32 %a
  %sum = fadd double %x, 1.0
  %neg = fneg double %x
  %order = fcmp olt double %x, 1.0
  %div2 = sdiv i32 %a, %b
  %cast2 = sext i32 %a to i64
  %less2 = icmp slt i32 %a, %b
  %choice2 = select i1 %c, i32 %a, i32 %b
  %gep2 = getelementptr i32, ptr %p, i32 %a
  %sum2 = fadd double %x, 1.0
  %neg2 = fneg double %x
  %order2 = fcmp olt double %x, 1.0
  call void (...) @use(i32 %div2, i64 %cast2, i1 %less2, i32 %choice2, ptr %gep2, double %sum2, double %neg2, i1 %order2)
  ret void
}

; CHECK-LABEL: @vectors_and_aggregates(
; CHECK: @use(i8 %lane, <2 x i8> %put, <2 x i8> %mix, i8 %field, { i8, [2 x i8] } %set)
define void @vectors_and_aggregates(<2 x i8> %v, { i8, [2 x i8] } %s, i8 %x) {
  %lane = extractelement <2 x i8> %v, i32 1
  %put = insertelement <2 x i8> %v, i8 %x, i32 0
  %mix = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i32> <i32 1, i32 2>
  %field = extractvalue { i8, [2 x i8] } %s, 1, 0
  %set = insertvalue { i8, [2 x i8] } %s, i8 %x, 0
  %lane2 = extractelement <2 x i8> %v, i32 1
  %put2 = insertelement <2 x i8> %v, i8 %x, i32 0
  %mix2 = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i32> <i32 1, i32 2>
  %field2 = extractvalue { i8, [2 x i8] } %s, 1, 0
  %set2 = insertvalue { i8, [2 x i8] } %s, i8 %x, 0
  call void (...) @use(i8 %lane2, <2 x i8> %put2, <2 x i8> %mix2, i8 %field2, { i8, [2 x i8] } %set2)
  ret void
}

; CHECK-LABEL: @merges_cascade(
; CHECK-NEXT: %sum = add
; CHECK-NEXT: %shifted = shl
; CHECK-NEXT: @use(i128 %shifted, i128 %shifted)
define void @merges_cascade(i128 %a) {
  %sum = add i128 %a, 18446744073709551616
  %shifted = shl i128 %sum, 3
  %sum2 = add i128 %a, 18446744073709551616
  %shifted2 = shl i128 %sum2, 3
  call void (...) @use(i128 %shifted, i128 %shifted2)
  ret void
}
