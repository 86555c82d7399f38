; The first function is refused while a step of its loop waits for its place.
declare void @a()
declare void @b()
declare void @c()
declare void @d()

define void @refused() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %stepped, %loop ]
  %stepped = add i32 %i, 1
  call void @a()
  call void asm sideeffect "", "Q"(i32 %stepped)
  br label %loop
}

define void @next(i32 %unused) {
  call void @a()
  call void @b()
  call void @c()
  call void @d()
  call void @a()
  call void @b()
  call void @c()
  call void @d()
  ret void
}
