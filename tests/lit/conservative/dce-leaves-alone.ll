; RUN: %opt -passes='lv-dce<conservative>' -S %s %unchanged

declare i32 @pure(i32) memory(none) nounwind willreturn
declare void @llvm.assume(i1)
declare void @may_throw()
declare i32 @personality(...)

define void @memory_and_calls(ptr %p, i32 %x) {
  %slot = alloca i32
  %address = getelementptr i8, ptr %p, i32 %x
  %load = load i32, ptr %address
  store i32 %x, ptr %p
  %old = atomicrmw add ptr %p, i32 1 monotonic
  %swapped = cmpxchg ptr %p, i32 0, i32 1 monotonic monotonic
  fence acquire
  %next = va_arg ptr %p, i32
  %call = call i32 @pure(i32 %x)
  call void @llvm.assume(i1 true)
  ret void
}

define void @exception_handling() personality ptr @personality {
  invoke void @may_throw() to label %end unwind label %pad
pad:
  %unused = landingpad { ptr, i32 } cleanup
  br label %end
end:
  ret void
}

define void @loop_that_may_not_end(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %x, %entry ], [ %next, %loop ]
  %next = add i32 %i, 2
  %done = icmp eq i32 %next, 0
  br i1 %done, label %end, label %loop
end:
  ret void
}
