; RUN: %opt -passes='lv-cfg<conservative>' -S %s %unchanged

declare void @quiet() nounwind
declare i32 @personality(...)

define i32 @undef_and_poison_conditions() {
  br i1 undef, label %next, label %end
next:
  switch i8 poison, label %end [ i8 0, label %zero ]
zero:
  ret i32 0
end:
  ret i32 1
}

define i32 @condition_that_needs_folding() {
  %c = icmp eq i32 1, 1
  br i1 %c, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}

define i32 @chains_and_diamonds(i1 %c) {
  br label %head
head:
  br i1 %c, label %empty, label %join
empty:
  br label %join
join:
  %v = phi i32 [ 1, %head ], [ 2, %empty ]
  ret i32 %v
}

define void @invoke_that_cannot_unwind() personality ptr @personality {
  invoke void @quiet() to label %end unwind label %pad
end:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
