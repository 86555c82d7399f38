; What the inliner infers. Each comment that LLVM prints above a function lists its attributes.
@counter = global i32 0
@table = constant [2 x i32] [i32 3, i32 5]
@uses = global [14 x ptr] [ptr @pure, ptr @reads, ptr @walks, ptr @writes_a_global, ptr @writes_through_a_load,
  ptr @returns_it, ptr @keeps_it_in_a_slot, ptr @passes_it_on, ptr @touches_a_device, ptr @copies_volatile,
  ptr @calls_the_unknown, ptr @recurses, ptr @may_be_replaced, ptr @picks_either]
declare void @unknown(ptr)

; CHECK: Attrs: noinline nounwind willreturn memory(none){{$}}
; CHECK-NEXT: @pure(
define i32 @pure(i64 %index) noinline {
  %at = getelementptr i32, ptr @table, i64 %index
  %value = load i32, ptr %at
  ret i32 %value
}

; CHECK: Attrs: noinline nounwind willreturn memory(argmem: read){{$}}
; CHECK-NEXT: @reads(ptr {{nocapture readonly|readonly captures\(none\)}} %p)
define i32 @reads(ptr %p) noinline {
  %value = load i32, ptr %p
  ret i32 %value
}

; A loop may not end.
; CHECK: Attrs: noinline nounwind memory(argmem: readwrite){{$}}
; CHECK-NEXT: @walks(ptr {{nocapture|captures\(none\)}} %p)
define void @walks(ptr %p) noinline {
entry:
  br label %loop
loop:
  %at = phi ptr [ %p, %entry ], [ %next, %loop ]
  %byte = load i8, ptr %at
  store i8 0, ptr %at
  %next = getelementptr i8, ptr %at, i64 1
  %is_end = icmp eq i8 %byte, 0
  br i1 %is_end, label %done, label %loop
done:
  ret void
}

; CHECK: memory(write, inaccessiblemem: none
; CHECK-NEXT: @writes_a_global(
define void @writes_a_global() noinline {
  store i32 1, ptr @counter
  ret void
}

; CHECK: memory(write, argmem: readwrite, inaccessiblemem: none
; CHECK-NEXT: @writes_through_a_load(ptr {{nocapture readonly|readonly captures\(none\)}} %p)
define void @writes_through_a_load(ptr %p) noinline {
  %inner = load ptr, ptr %p
  store i32 1, ptr %inner
  ret void
}

; CHECK: @returns_it(ptr %p)
define { ptr, i64 } @returns_it(ptr %p) noinline {
  %pair = insertvalue { ptr, i64 } zeroinitializer, ptr %p, 0
  ret { ptr, i64 } %pair
}

; CHECK: memory(write, inaccessiblemem: none
; CHECK-NEXT: @keeps_it_in_a_slot(ptr %p)
define void @keeps_it_in_a_slot(ptr %p) noinline {
  %slot = alloca ptr
  store ptr %p, ptr %slot
  %again = load ptr, ptr %slot
  store i32 1, ptr %again
  ret void
}

; CHECK: Attrs: noinline nounwind willreturn memory(argmem: read){{$}}
; CHECK-NEXT: @passes_it_on(ptr {{nocapture readonly|readonly captures\(none\)}} %p)
define i32 @passes_it_on(ptr %p) noinline {
  %value = call i32 @reads(ptr %p)
  ret i32 %value
}

; CHECK: Attrs: noinline nounwind{{( willreturn)?$}}
; CHECK-NEXT: @touches_a_device(ptr %p)
define void @touches_a_device(ptr %p) noinline {
  load volatile i32, ptr %p
  ret void
}

; CHECK: Attrs: noinline nounwind{{( willreturn)?$}}
; CHECK-NEXT: @copies_volatile(
define void @copies_volatile() noinline {
  %slot = alloca i64
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr @table, i64 8, i1 true)
  ret void
}

; CHECK: Attrs: noinline{{$}}
; CHECK-NEXT: @calls_the_unknown(ptr %p)
define void @calls_the_unknown(ptr %p) noinline {
  call void @unknown(ptr %p)
  ret void
}

; CHECK: Attrs: noinline{{$}}
; CHECK-NEXT: @recurses(
define void @recurses(ptr %p) noinline {
  store i32 1, ptr %p
  call void @recurses(ptr @counter)
  ret void
}

; Another file's copy may have been optimized less.
; CHECK: Attrs: noinline{{$}}
; CHECK-NEXT: @may_be_replaced(ptr %p)
define linkonce_odr void @may_be_replaced(ptr %p) noinline {
  ret void
}

; CHECK: memory(write, inaccessiblemem: none
; CHECK-NEXT: @picks_either(ptr {{nocapture|captures\(none\)}} %p,
define void @picks_either(ptr %p, i1 %which) noinline {
  %to = select i1 %which, ptr %p, ptr @counter
  store i32 1, ptr %to
  ret void
}
