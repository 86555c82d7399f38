; RUN: %opt -passes=lv-reduce -S %s -o %t && %judged
; RUN: %opt -passes='lv-fused(lv-reduce,lv-pipeline)' -S %s -o %t && %judged
; RUN: FileCheck %s < %t

; CHECK-LABEL: @counter_is_widened(
; CHECK: loop:
; CHECK-NEXT: %[[I:.*]] = phi i64
; CHECK-NEXT: getelementptr {{.*}}, i64 %[[I]]
; CHECK-NEXT: store
; CHECK-NEXT: %[[NEXT:.*]] = add i64 %[[I]], 1
; CHECK-NEXT: trunc i64 %[[NEXT]] to i32
define void @counter_is_widened(ptr %p, i32 noundef %x) {
entry:
  %few = and i32 %x, 3
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %column = add nsw i32 %i, %few
  %index = sext i32 %column to i64
  %address = getelementptr i16, ptr %p, i64 %index
  store i16 7, ptr %address
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 6
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @product_becomes_a_sum(
; CHECK: freeze
; CHECK: loop:
; CHECK-NOT: mul
; CHECK: ret
define void @product_becomes_a_sum(ptr %p, i64 noundef %x) {
entry:
  %few = and i64 %x, 3
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %row = sub i64 %i, 1
  %index = mul i64 %row, %few
  %address = getelementptr i16, ptr %p, i64 %index
  store i16 7, ptr %address
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, 6
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The counter steps before the last access, which must not keep its old value alive.
; CHECK-LABEL: @neighbours_share_a_counter(
; CHECK: loop:
; CHECK-NEXT: %[[I:.*]] = phi i64
; CHECK-NOT: {{phi|ext|add}}
; CHECK: store
; CHECK-NEXT: add i64 %[[I]], 1
define void @neighbours_share_a_counter(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw i32 %i, 1
  %right = zext i32 %next to i64
  %from = getelementptr i32, ptr %p, i64 %right
  %value = load i32, ptr %from
  %left = zext i32 %i to i64
  %to = getelementptr i32, ptr %p, i64 %left
  store i32 %value, ptr %to
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %done
done:
  ret void
}
