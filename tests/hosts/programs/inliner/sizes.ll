; What the fast tier's inliner takes.
; CHECK-NOT: @store_to

declare void @work()

define internal void @store_to(ptr %slot, i32 %value) {
  store i32 %value, ptr %slot
  ret void
}

; CHECK-LABEL: define i32 @inner(
; CHECK-NEXT: ret i32 %x
define i32 @inner(i32 %x) {
  %slot = alloca i32
  call void @store_to(ptr %slot, i32 %x)
  %value = load i32, ptr %slot
  ret i32 %value
}

; CHECK-LABEL: define i32 @outer(
; CHECK-NEXT: ret i32 7
define i32 @outer() {
  %value = call i32 @inner(i32 7)
  ret i32 %value
}

define void @medium() {
  call void @work()
  call void @work()
  call void @work()
  ret void
}

; CHECK-LABEL: define void @only_in_loops(
; CHECK: call void @medium()
; CHECK: loop:
; CHECK-NEXT: call void @work()
define void @only_in_loops(i1 %again) {
  call void @medium()
  br label %loop
loop:
  call void @medium()
  br i1 %again, label %loop, label %done
done:
  ret void
}
