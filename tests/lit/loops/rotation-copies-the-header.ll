; RUN: %opt -passes=lv-rotate -S %s -o %t && %judged
; RUN: %opt -passes='lv-fused(lv-rotate,lv-pipeline)' -S %s -o %t && %judged
; RUN: FileCheck %s < %t

declare void @see(...) nounwind memory(inaccessiblemem: readwrite)
declare i1 @again() nounwind memory(inaccessiblemem: readwrite)

; The metadata moves to the new latch, and both tests keep the weights.
; CHECK-LABEL: @sum(
; CHECK: br i1 %{{.*}}, label %[[BODY:.*]], label %[[DONE:[^,]*]], !prof [[WEIGHTS:![0-9]+]]{{$}}
; CHECK: [[BODY]]:
; CHECK: %next = add
; CHECK-NEXT: %more = icmp ult i8 %next, %n
; CHECK-NEXT: br i1 %more, label %[[BODY]], label %[[DONE]], !prof [[WEIGHTS]], !llvm.loop
define i8 @sum(i8 noundef %n) {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %next, %body ]
  %total = phi i8 [ 0, %entry ], [ %added, %body ]
  %more = icmp ult i8 %i, %n
  br i1 %more, label %body, label %done, !prof !0
body:
  %added = add i8 %total, %i
  %next = add i8 %i, 1
  br label %head, !llvm.loop !1
done:
  ret i8 %total
}

; CHECK-LABEL: @invariants_move(
; CHECK: %n = load
; CHECK: body:
; CHECK-NOT: load
; CHECK: ret
define void @invariants_move(ptr %p) {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %next, %body ]
  %n = load i8, ptr %p
  %more = icmp ult i8 %i, %n
  br i1 %more, label %body, label %done
body:
  call void (...) @see(i8 %n)
  %next = add i8 %i, 1
  br label %head
done:
  ret void
}

; The second header is the first one's exit, and computes an invariant of its value.
; CHECK-LABEL: @one_after_another(
; CHECK: br i1 %more, label %body,
; CHECK: mul
; CHECK: second.body:
; CHECK-NOT: mul
; CHECK: br i1 %fits, label %second.body,
define i8 @one_after_another(i8 noundef %n) {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i8 %i, %n
  br i1 %more, label %body, label %second
body:
  %next = add i8 %i, 1
  br label %head
second:
  %j = phi i8 [ 0, %head ], [ %after, %second.body ]
  %square = mul i8 %i, %i
  %fits = icmp ult i8 %j, %square
  br i1 %fits, label %second.body, label %done
second.body:
  call void (...) @see(i8 %i, i8 %j)
  %after = add i8 %j, 1
  br label %second
done:
  ret i8 %i
}

; The outer loop may run for ever, and must not get the inner one's promise that it ends.
; CHECK-LABEL: @exit_is_a_back_edge(
; CHECK: body:
; CHECK: br i1 %more, label %body, label %[[LATCH:.*]], !llvm.loop
; CHECK: [[LATCH]]:
; CHECK-NEXT: br label %outer{{$}}
define void @exit_is_a_back_edge() {
entry:
  br label %outer
outer:
  %stay = call i1 @again()
  br i1 %stay, label %head, label %done
head:
  %more = call i1 @again()
  br i1 %more, label %body, label %outer
body:
  call void (...) @see()
  br label %head, !llvm.loop !2
done:
  ret void
}

; CHECK-LABEL: @two_entries_and_two_latches(
; CHECK: icmp ult
; CHECK: %more = icmp ult
define i8 @two_entries_and_two_latches(i1 noundef %c, i8 noundef %n) {
entry:
  br i1 %c, label %head, label %side
side:
  call void (...) @see()
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ 2, %side ], [ %next, %body ], [ %next, %rest ]
  %more = icmp ult i8 %i, %n
  br i1 %more, label %body, label %done
body:
  %next = add i8 %i, 1
  %skip = call i1 @again()
  br i1 %skip, label %head, label %rest
rest:
  call void (...) @see(i8 %i)
  br label %head
done:
  ret i8 %i
}

!0 = !{!"branch_weights", i32 9, i32 1}
!1 = distinct !{!1, !3}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.mustprogress"}
