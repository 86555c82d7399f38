; The caller passes a pointer for the result, although none is ever returned.
declare void @exit(i32)
define {i64,i64,i64,i64} @f(i32 %a) noinline {
  call void @exit(i32 %a)
  unreachable
}
define i32 @main() {
  %r = call {i64,i64,i64,i64} @f(i32 0)
  ret i32 1
}
define i32 @taken(i32 %x) {
  %y = add i32 %x, 1
  ret i32 %y
}
