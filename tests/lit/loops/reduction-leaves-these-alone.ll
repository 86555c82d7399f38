; RUN: %opt -passes=lv-reduce -S %s %unchanged

define void @counter_may_wrap(ptr %p, i8 noundef %x) {
entry:
  %few = and i8 %x, 3
  br label %loop
loop:
  %i = phi i8 [ 1, %entry ], [ %next, %loop ]
  %index = sext i8 %i to i64
  %address = getelementptr i16, ptr %p, i64 %index
  store i16 7, ptr %address
  %next = add nuw i8 %i, 1
  %more = icmp slt i8 %next, 6
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @sum_may_wrap(ptr %p, i8 noundef %x) {
entry:
  %few = and i8 %x, 3
  br label %loop
loop:
  %i = phi i8 [ 1, %entry ], [ %next, %loop ]
  %column = add nuw i8 %i, %x
  %index = sext i8 %column to i64
  %address = getelementptr i16, ptr %p, i64 %index
  store i16 7, ptr %address
  %next = add nsw i8 %i, 1
  %more = icmp slt i8 %next, 6
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @sign_is_extended_in_between(ptr %p, i8 noundef %x) {
entry:
  %few = and i8 %x, 3
  br label %loop
loop:
  %i = phi i8 [ 1, %entry ], [ %next, %loop ]
  %half = sext i8 %i to i32
  %index = zext i32 %half to i64
  %address = getelementptr i16, ptr %p, i64 %index
  store i16 7, ptr %address
  %next = add nuw nsw i8 %i, 1
  %more = icmp slt i8 %next, 6
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @index_is_not_linear(ptr %p, i64 noundef %x) {
entry:
  %few = and i64 %x, 3
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %index = mul i64 %i, %i
  %address = getelementptr i16, ptr %p, i64 %index
  store i16 7, ptr %address
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, 6
  br i1 %more, label %loop, label %done
done:
  ret void
}
