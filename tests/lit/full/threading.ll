; RUN: %opt -passes=lv-thread -S %s | FileCheck %s
; RUN: %opt -passes=lv-optimize -disable-output %s
; RUN: %opt -passes='lv-thread<conservative>' -S %s %unchanged

declare void @work(i32)
declare i32 @next()
declare void @barrier() convergent
declare void @once() noduplicate

; Each way in decides the test, so each gets the call and the test goes.
; CHECK-LABEL: @copies_a_small_block(
; CHECK-NOT: icmp
; CHECK: call void @work(i32 0)
; CHECK-NOT: icmp
; CHECK: call void @work(i32 7)
; CHECK-NOT: icmp
; CHECK: }
define i32 @copies_a_small_block(i1 %c) {
  br i1 %c, label %none, label %some
none:
  %a = call i32 @next()
  br label %join
some:
  %b = call i32 @next()
  br label %join
join:
  %tag = phi i32 [ 0, %none ], [ 7, %some ]
  %payload = phi i32 [ %a, %none ], [ %b, %some ]
  call void @work(i32 %tag)
  %empty = icmp eq i32 %tag, 0
  br i1 %empty, label %fail, label %use
fail:
  ret i32 -1
use:
  ret i32 %payload
}

; A value of the copied block is used below both its successors, so a PHI joins it with its copy.
; CHECK-LABEL: @joins_a_value_with_its_copy(
; CHECK-COUNT-2: call i32 @next()
; CHECK: phi i32
define i32 @joins_a_value_with_its_copy(i1 %c, i1 %d) {
entry:
  br i1 %c, label %other, label %join
other:
  call void @work(i32 1)
  br label %join
join:
  %go = phi i1 [ true, %entry ], [ %d, %other ]
  %value = call i32 @next()
  br i1 %go, label %left, label %right
left:
  call void @work(i32 2)
  br label %end
right:
  call void @work(i32 3)
  br label %end
end:
  ret i32 %value
}

; No PHI: the earlier test of the same value decides.
; CHECK-LABEL: @correlated(
; CHECK: br i1
; CHECK-NOT: br i1
; CHECK: }
define void @correlated(i32 %x) {
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %first, label %join
first:
  call void @work(i32 1)
  br label %join
join:
  %positive = icmp ugt i32 %x, 0
  br i1 %positive, label %second, label %end
second:
  call void @work(i32 2)
  br label %end
end:
  ret void
}

; CHECK-LABEL: @through_a_switch(
; CHECK-NOT: switch
; CHECK: }
define void @through_a_switch(i1 %c) {
entry:
  br i1 %c, label %other, label %join
other:
  call void @work(i32 1)
  br label %join
join:
  %state = phi i8 [ 2, %entry ], [ 9, %other ]
  switch i8 %state, label %end [ i8 2, label %two
                                 i8 3, label %two ]
two:
  call void @work(i32 2)
  br label %end
end:
  ret void
}

; Past the header, the loop would have two entries.
; CHECK-LABEL: @keeps_a_loop_whole(
; CHECK: phi i1 [ true, %entry ]
define void @keeps_a_loop_whole() {
entry:
  br label %header
header:
  %again = phi i1 [ true, %entry ], [ %more, %body ]
  br i1 %again, label %body, label %end
body:
  %n = call i32 @next()
  %more = icmp ne i32 %n, 0
  br label %header
end:
  ret void
}

; CHECK-LABEL: @keeps_a_call_single(
; CHECK: call void @once()
; CHECK-NOT: call void @once()
; CHECK: }
define void @keeps_a_call_single(i1 %c, i1 %d) {
entry:
  br i1 %c, label %other, label %join
other:
  call void @work(i32 1)
  br label %join
join:
  %go = phi i1 [ true, %entry ], [ %d, %other ]
  call void @once()
  br i1 %go, label %left, label %end
left:
  call void @work(i32 2)
  br label %end
end:
  ret void
}

; The barrier is not in the block, but the threads that meet at it would change.
; CHECK-LABEL: @keeps_branches_above_a_barrier(
; CHECK: phi i1 [ true, %entry ]
define void @keeps_branches_above_a_barrier(i1 %c, i1 %d) {
entry:
  br i1 %c, label %other, label %join
other:
  call void @work(i32 1)
  br label %join
join:
  %go = phi i1 [ true, %entry ], [ %d, %other ]
  br i1 %go, label %left, label %end
left:
  call void @barrier()
  br label %end
end:
  ret void
}

; Both ends of the first range lead to the next, so that they can still become one test.
; CHECK-LABEL: @leaves_ranges_whole(
; CHECK: br i1 %from_a, label %upper_end, label %next_range
; CHECK: br i1 %to_z, label %letter, label %next_range
define void @leaves_ranges_whole(i8 %c) {
  %from_a = icmp ugt i8 %c, 96
  br i1 %from_a, label %upper_end, label %next_range
upper_end:
  %to_z = icmp ult i8 %c, 123
  br i1 %to_z, label %letter, label %next_range
next_range:
  %from_zero = icmp ugt i8 %c, 47
  br i1 %from_zero, label %letter, label %other
letter:
  call void @work(i32 1)
  ret void
other:
  ret void
}
