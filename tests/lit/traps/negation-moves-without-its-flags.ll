; RUN: %opt -passes=lv-optimize -S %s -o %t && %judged
; RUN: %opt -passes=lv-thread,lv-combine,lv-pipeline -S %s -o %t && %judged

; -128 negates to itself, and a negated unsigned number is large. So a moved negation leaves nsw and nuw behind.

define i8 @subtract_a_negation(i8 noundef %x, i8 noundef %y) {
  %negated = sub i8 0, %y
  %result = sub nsw i8 %x, %negated
  ret i8 %result
}

define i8 @add_a_negation(i8 noundef %x, i8 noundef %y) {
  %negated = sub i8 0, %y
  %result = add nuw nsw i8 %x, %negated
  ret i8 %result
}

define i8 @subtract_the_least(i8 noundef %x) {
  %result = sub nsw i8 %x, -128
  ret i8 %result
}

define i8 @subtract_unsigned(i8 noundef %x) {
  %result = sub nuw i8 %x, 3
  ret i8 %result
}

; The flagged negation was not the chosen arm where it overflows, and after a swap it would be.
define i8 @negate_a_choice(i1 noundef %keep, i8 noundef %x) {
  %negated = sub nsw i8 0, %x
  %chosen = select i1 %keep, i8 %x, i8 %negated
  %result = mul i8 %chosen, -1
  ret i8 %result
}
