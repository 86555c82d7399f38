; RUN: %opt -passes=lv-hoist -S %s %unchanged

declare i1 @again() nounwind memory(inaccessiblemem: readwrite)
declare void @may_throw() willreturn memory(none)
declare i32 @pure(i32) nounwind willreturn memory(none)
declare void @free(ptr captures(none)) nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite)
declare void @llvm.lifetime.start.p0(i64, ptr)

define void @divisions_may_trap(i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  %a = udiv i32 %x, %y
  %b = sdiv i32 %x, -1
  %c = urem i32 %x, 0
  br label %loop
done:
  ret void
}

define void @pure_call_may_be_undefined(i32 %x) {
entry:
  br label %loop
loop:
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  %y = call i32 @pure(i32 %x)
  br label %loop
done:
  ret void
}

define void @address_may_be_invalid(ptr %p) {
entry:
  br label %loop
loop:
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  %value = load i32, ptr %p, align 4
  br label %loop
done:
  ret void
}

define void @object_is_too_small(ptr align 4 dereferenceable(3) %p) {
entry:
  br label %loop
loop:
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  %value = load i32, ptr %p, align 4
  br label %loop
done:
  ret void
}

define void @object_may_be_misaligned(ptr dereferenceable(4) %p) {
entry:
  br label %loop
loop:
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  %value = load i32, ptr %p, align 4
  br label %loop
done:
  ret void
}

define void @call_may_throw_first(ptr %p) {
entry:
  br label %loop
loop:
  call void @may_throw()
  %value = load i32, ptr %p, align 4
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  br label %loop
done:
  ret void
}

define void @store_may_alias(ptr align 4 dereferenceable(4) %p, ptr %q) {
entry:
  br label %loop
loop:
  %value = load i32, ptr %p, align 4
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  store i8 0, ptr %q
  br label %loop
done:
  ret void
}

define void @call_frees(ptr align 4 dereferenceable(4) %p) {
entry:
  br label %loop
loop:
  %value = load i32, ptr %p, align 4
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  call void @free(ptr %p)
  br label %loop
done:
  ret void
}

define void @fence_lets_another_thread_write(ptr noalias %p) {
entry:
  br label %loop
loop:
  %value = load i32, ptr %p, align 4
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  fence acquire
  br label %loop
done:
  ret void
}

define void @atomic_lets_another_thread_write(ptr %p, ptr noalias %flag) {
entry:
  br label %loop
loop:
  %value = load i32, ptr %p, align 4
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  %set = load atomic i8, ptr %flag acquire, align 1
  br label %loop
done:
  ret void
}

define void @load_is_volatile(ptr align 4 dereferenceable(4) %p) {
entry:
  br label %loop
loop:
  %value = load volatile i32, ptr %p
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  br label %loop
done:
  ret void
}

define void @sanitizer_checks_each_access(ptr align 4 dereferenceable(4) %p) sanitize_address {
entry:
  br label %loop
loop:
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  %value = load i32, ptr %p, align 4
  br label %loop
done:
  ret void
}

define void @lifetime_starts_inside() {
entry:
  %slot = alloca i32
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(i64 4, ptr %slot)
  %value = load i32, ptr %slot
  %more = call i1 @again()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The inner cycle has two entries, so it is no loop, but it may run for ever.
define void @cycle_may_never_end(ptr %p, i1 %c, i1 %d) {
entry:
  br label %loop
loop:
  br i1 %c, label %left, label %right
left:
  br label %right
right:
  br i1 %d, label %left, label %latch
latch:
  %value = load i32, ptr %p
  br label %loop
}

define void @branch_goes_past_it(ptr %p, i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %side, label %latch
side:
  %value = load i32, ptr %p
  br label %latch
latch:
  br label %loop
}
