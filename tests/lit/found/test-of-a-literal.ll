; A test of a literal says nothing about other uses of that literal, which may have to
; stay what they are: a field number, an immediate argument.
; RUN: %opt -passes=lv-gvn -S %s %unchanged

declare void @use(...)

define void @field_number(ptr %p) {
  switch i32 1, label %end [ i32 7, label %never ]
never:
  %field = getelementptr { i8, i8 }, ptr %p, i64 0, i32 1
  call void (...) @use(ptr %field)
  ret void
end:
  ret void
}

define void @callee() {
  switch i1 false, label %end [ i1 true, label %never ]
never:
  call void (...) @use(i64 5)
  ret void
end:
  ret void
}

define void @comparison(ptr %p) {
  %equal = icmp eq i32 7, 1
  br i1 %equal, label %never, label %end
never:
  %field = getelementptr { i8, i8 }, ptr %p, i64 0, i32 1
  call void (...) @use(ptr %field)
  ret void
end:
  ret void
}
