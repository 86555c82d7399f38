; RUN: %opt -passes=lv-optimize -S %s -o %t && %judged
; RUN: %opt -passes=lv-thread,lv-combine,lv-pipeline -S %s -o %t && %judged

; A select does not look at the arm that it passes over. `and`, `or` and arithmetic look at both.

define i1 @short_circuit_or(i1 noundef %enough, i8 noundef %bits, i8 noundef %by) {
  %shifted = lshr i8 %bits, %by
  %clear = icmp eq i8 %shifted, 0
  %result = select i1 %enough, i1 true, i1 %clear
  ret i1 %result
}

define i1 @short_circuit_and(i1 noundef %checked, i8 noundef %x, i8 noundef %y) {
  %sum = add nsw i8 %x, %y
  %low = icmp slt i8 %sum, 9
  %result = select i1 %checked, i1 %low, i1 false
  ret i1 %result
}

define i8 @against_zero(i1 noundef %wanted, i8 %x) {
  %result = select i1 %wanted, i8 %x, i8 0
  ret i8 %result
}

define i8 @against_undef(i1 noundef %wanted, i8 %x) {
  %result = select i1 %wanted, i8 %x, i8 undef
  ret i8 %result
}
