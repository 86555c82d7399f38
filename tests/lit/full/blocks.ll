; RUN: %opt -passes=lv-cfg -S %s | FileCheck %s
; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s

declare void @effect(i32)
declare i32 @quiet() nounwind
declare i32 @personality(...)

; CHECK-LABEL: @chain(
; CHECK-NOT: br
; CHECK: @effect(i32 1)
; CHECK-NEXT: @effect(i32 %x)
; CHECK-NEXT: ret void
define void @chain(i32 %x) {
  br label %one
two:
  %v = phi i32 [ %x, %one ]
  call void @effect(i32 %v)
  ret void
one:
  call void @effect(i32 1)
  br label %two
}

; CHECK-LABEL: @empty_block(
; CHECK: br i1 %c, label %join, label %side
; CHECK: phi i32 {{.*}}[ 1, %entry ]
define i32 @empty_block(i1 %c) {
entry:
  br i1 %c, label %empty, label %side
empty:
  br label %join
side:
  call void @effect(i32 0)
  br label %join
join:
  %v = phi i32 [ 1, %empty ], [ 2, %side ]
  ret i32 %v
}

; CHECK-LABEL: @block_of_phis(
; CHECK-NOT: inner:
; CHECK: phi i32 [ {{[123], %[a-z]+}} ], [ {{[123], %[a-z]+}} ], [ {{[123], %[a-z]+}} ]
define i32 @block_of_phis(i32 %x) {
  switch i32 %x, label %three [ i32 1, label %one
                                i32 2, label %two ]
one:
  call void @effect(i32 1)
  br label %inner
two:
  call void @effect(i32 2)
  br label %inner
inner:
  %a = phi i32 [ 1, %one ], [ 2, %two ]
  br label %outer
three:
  call void @effect(i32 3)
  br label %outer
outer:
  %b = phi i32 [ %a, %inner ], [ 3, %three ]
  ret i32 %b
}

; One PHI cannot tell two edges from one block apart, so one of the empty blocks stays.
; CHECK-LABEL: @conflicting_bypasses(
; CHECK: phi i32
; CHECK-SAME: %entry
; CHECK-NOT: %entry
; CHECK: ret i32
define i32 @conflicting_bypasses(i32 %x) {
entry:
  switch i32 %x, label %side [ i32 1, label %one
                               i32 5, label %two ]
one:
  br label %join
two:
  br label %join
side:
  call void @effect(i32 0)
  br label %join
join:
  %v = phi i32 [ 10, %one ], [ 20, %two ], [ 30, %side ]
  ret i32 %v
}

; CHECK-LABEL: @invoke_that_cannot_unwind(
; CHECK-NEXT: %v = call fastcc noundef i32 @quiet()
; CHECK-NEXT: ret i32 %v
; CHECK-NEXT: }
define i32 @invoke_that_cannot_unwind() personality ptr @personality {
  %v = invoke fastcc noundef i32 @quiet() to label %end unwind label %pad
end:
  ret i32 %v
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}

; CHECK-LABEL: @diamond(
; CHECK-NOT: br
; CHECK: select i1 %c, i32 %sum, i32 %y
; CHECK-NEXT: ret i32
define i32 @diamond(i1 %c, i32 %x, i32 %y) {
  br i1 %c, label %yes, label %no
yes:
  %sum = add i32 %x, 1
  br label %join
no:
  br label %join
join:
  %v = phi i32 [ %sum, %yes ], [ %y, %no ]
  ret i32 %v
}

; CHECK-LABEL: @triangle(
; CHECK-NOT: br
; CHECK: select i1 %c, i32 %y, i32 %x
define i32 @triangle(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %join, label %no
no:
  br label %join
join:
  %v = phi i32 [ %x, %no ], [ %y, %entry ]
  ret i32 %v
}

; CHECK-LABEL: @equality_chain(
; CHECK: switch i32 %x, label %rest [
; CHECK-DAG: i32 1, label %one
; CHECK-DAG: i32 5, label %five
; CHECK-DAG: i32 9, label %nine
define void @equality_chain(i32 %x) {
  %is1 = icmp eq i32 %x, 1
  br i1 %is1, label %one, label %not1
not1:
  %not5 = icmp ne i32 %x, 5
  br i1 %not5, label %neither, label %five
neither:
  %is9 = icmp eq i32 %x, 9
  br i1 %is9, label %nine, label %rest
one:
  call void @effect(i32 1)
  ret void
five:
  call void @effect(i32 5)
  ret void
nine:
  call void @effect(i32 9)
  ret void
rest:
  call void @effect(i32 0)
  ret void
}

; The first test wins.
; CHECK-LABEL: @constant_tested_twice(
; CHECK: @effect(i32 1)
define void @constant_tested_twice(i32 %x) {
  %first = icmp eq i32 %x, 1
  br i1 %first, label %one, label %next
next:
  %second = icmp eq i32 %x, 1
  br i1 %second, label %never, label %end
one:
  call void @effect(i32 1)
  ret void
never:
  call void @effect(i32 2)
  ret void
end:
  ret void
}

; CHECK-LABEL: @switch_into_switch(
; CHECK: switch i32 %x, label %rest [
; CHECK-COUNT-4: i32 {{[1-4]}}, label
; CHECK-NEXT: ]
; CHECK-NOT: switch
; CHECK: ret void
define void @switch_into_switch(i32 %x) {
  switch i32 %x, label %more [ i32 1, label %odd  i32 2, label %even ]
more:
  switch i32 %x, label %rest [ i32 3, label %odd  i32 4, label %even ]
odd:
  call void @effect(i32 1)
  br label %rest
even:
  call void @effect(i32 2)
  br label %rest
rest:
  ret void
}

; One switch could not give the PHI both values.
; CHECK-LABEL: @switches_that_disagree(
; CHECK-COUNT-2: switch i32 %x
; CHECK: phi i32
define i32 @switches_that_disagree(i32 %x) {
entry:
  switch i32 %x, label %more [ i32 1, label %join  i32 2, label %side ]
more:
  switch i32 %x, label %side [ i32 3, label %join  i32 4, label %side ]
side:
  call void @effect(i32 1)
  br label %join
join:
  %r = phi i32 [ 7, %entry ], [ 8, %more ], [ 9, %side ]
  ret i32 %r
}
