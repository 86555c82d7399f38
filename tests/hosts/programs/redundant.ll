define i32 @plain(i32 %a, i32 %b) {
  %three = add i32 1, 2
  %first = mul i32 %a, %b
  %second = mul i32 %b, %a
  %unused = xor i32 %a, %b
  %sum = add i32 %first, %second
  %result = add i32 %sum, %three
  ret i32 %result
}

define i32 @branchy(i32 %a) {
entry:
  br i1 true, label %taken, label %other
taken:
  ret i32 %a
other:
  ret i32 0
}

define i32 @minimal(i32 %a) {
  ret i32 %a
}

define i32 @untouchable() noinline optnone {
  %three = add i32 1, 2
  ret i32 %three
}
