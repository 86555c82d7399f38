; RUN: %opt -passes=lv-rotate -S %s -o %t && FileCheck %s <%t
; RUN: %judged

; CHECK-LABEL: @by_one(
; CHECK-DAG: icmp sgt i4
; CHECK-DAG: icmp ne i4
define i4 @by_one(i4 noundef %trips) {
entry:
  br label %loop
loop:
  %left = phi i4 [ %trips, %entry ], [ %fewer, %body ]
  %more = icmp sgt i4 %left, 0
  br i1 %more, label %body, label %done
body:
  %fewer = add i4 %left, -1
  br label %loop
done:
  ret i4 %left
}

; CHECK-LABEL: @by_two(
; CHECK-NOT: icmp ne
define i4 @by_two(i4 noundef %trips) {
entry:
  br label %loop
loop:
  %left = phi i4 [ %trips, %entry ], [ %fewer, %body ]
  %more = icmp sgt i4 %left, 0
  br i1 %more, label %body, label %done
body:
  %fewer = add i4 %left, -2
  br label %loop
done:
  ret i4 %left
}
