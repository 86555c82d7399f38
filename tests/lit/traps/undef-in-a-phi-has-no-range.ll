; RUN: %opt -passes=lv-optimize -S %s -o %t && %judged && FileCheck %s < %t
; RUN: %opt -passes=lv-thread,lv-combine,lv-pipeline -S %s -o %t && %judged

; While a PHI still has an undef operand, the bounds of its other operands do not hold for it.
declare void @see(...)

define void @mask_sum_and_extension(i1 noundef %is_set, i4 noundef %digit) {
entry:
  br i1 %is_set, label %set, label %merge
set:
  call void (...) @see()
  %wide = zext i4 %digit to i8
  br label %merge
merge:
  %maybe = phi i8 [ undef, %entry ], [ %wide, %set ]
  %masked = and i8 %maybe, 31
  %sum = add i8 %maybe, 100
  %extended = sext i8 %maybe to i16
  call void (...) @see(i8 %masked, i8 %sum, i16 %extended)
  ret void
}
; CHECK-NOT: phi i8 {{.*}}undef{{[[:print:][:space:]]*}}zext {{(nneg )?}}i8 %maybe
