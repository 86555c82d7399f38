; The rewrites of lv-combine that are not in the table.
; RUN: %opt -passes=lv-combine -S %s | FileCheck %s
; RUN: %opt -passes=lv-optimize -disable-output %s
; RUN: %opt -passes='lv-combine<conservative>' -S %s %unchanged

declare void @work()
declare i32 @personality(...)

; CHECK-LABEL: @sinks_extensions(
; CHECK: [[NARROW:%.*]] = phi i8 [ %x, %left ], [ %y, %right ]
; CHECK-NEXT: [[WIDE:%.*]] = zext i8 [[NARROW]] to i32
; CHECK-NEXT: ret i32 [[WIDE]]
define i32 @sinks_extensions(i1 %c, i8 %x, i8 %y) {
  br i1 %c, label %left, label %right
left:
  %a = zext i8 %x to i32
  br label %join
right:
  %b = zext i8 %y to i32
  br label %join
join:
  %r = phi i32 [ %a, %left ], [ %b, %right ]
  ret i32 %r
}

; Under nneg, 200 would become poison; and one flag must not spread to the other path.
; CHECK-LABEL: @keeps_flags_on_their_paths(
; CHECK: phi i32 [ %a, %left ], [ %b, %right ], [ 200, %entry ]
; CHECK-NEXT: phi i32 [ %p, %left ], [ %q, %right ], [ %s, %entry ]
define i32 @keeps_flags_on_their_paths(i32 %c, i8 %x, i8 %y, i32 %z) {
entry:
  %s = add nsw i32 %c, 1
  switch i32 %c, label %join [ i32 0, label %left
                               i32 1, label %right ]
left:
  %a = zext nneg i8 %x to i32
  %p = add nsw i32 %z, 1
  br label %join
right:
  %b = zext nneg i8 %y to i32
  %q = add i32 %z, 1
  br label %join
join:
  %r = phi i32 [ %a, %left ], [ %b, %right ], [ 200, %entry ]
  %t = phi i32 [ %p, %left ], [ %q, %right ], [ %s, %entry ]
  %both = mul i32 %r, %t
  ret i32 %both
}

; CHECK-LABEL: @folds_into_constants(
; CHECK: [[RESULT:%.*]] = phi i32 [ 30, %entry ], [ 50, %other ]
; CHECK-NEXT: ret i32 [[RESULT]]
define i32 @folds_into_constants(i1 %c) {
entry:
  br i1 %c, label %other, label %join
other:
  call void @work()
  br label %join
join:
  %n = phi i32 [ 3, %entry ], [ 5, %other ]
  %r = mul i32 %n, 10
  ret i32 %r
}

; CHECK-LABEL: @narrows_a_switch(
; CHECK-NEXT: switch i8 %x, label %end [
; CHECK-NEXT: i8 -56, label %high
; CHECK-NEXT: i8 1, label %end
; CHECK: switch i32
define void @narrows_a_switch(i8 %x, i8 %y) {
  %wide = zext i8 %x to i32
  switch i32 %wide, label %end [ i32 200, label %high
                                 i32 1, label %end ]
high:
  %other = zext i8 %y to i32
  switch i32 %other, label %end [ i32 256, label %never ]
never:
  call void @work()
  br label %end
end:
  ret void
}

; CHECK-LABEL: @accessed_is_not_null(
; CHECK: ret i1 false
define i1 @accessed_is_not_null(ptr %p) {
  %field = getelementptr inbounds i8, ptr %p, i64 8
  store i32 1, ptr %field
  %null = icmp eq ptr %p, null
  ret i1 %null
}

; CHECK-LABEL: @accessed_elsewhere(
; CHECK: icmp eq ptr %p, null
; CHECK: icmp eq ptr %q, null
define i1 @accessed_elsewhere(i1 %c, ptr %p, ptr %q) {
  %anywhere = getelementptr i8, ptr %q, i64 8
  store i32 1, ptr %anywhere
  br i1 %c, label %write, label %join
write:
  store i32 1, ptr %p
  br label %join
join:
  %a = icmp eq ptr %p, null
  %b = icmp eq ptr %q, null
  %r = and i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @null_is_an_address(
; CHECK: icmp eq ptr %p, null
define i1 @null_is_an_address(ptr %p) null_pointer_is_valid {
  store i32 1, ptr %p
  %null = icmp eq ptr %p, null
  ret i1 %null
}

; CHECK-LABEL: @empty_cleanup(
; CHECK-NEXT: call void @work()
; CHECK: invoke void @work()
; CHECK-NEXT: unwind label %catches
define void @empty_cleanup() personality ptr @personality {
  invoke void @work() to label %second unwind label %passes
second:
  invoke void @work() to label %end unwind label %catches
end:
  ret void
passes:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
catches:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null
  resume { ptr, i32 } %caught
}

; CHECK-LABEL: @depends_on_itself(
; CHECK: %x = add i32 %x, 0
define i32 @depends_on_itself() {
  ret i32 0
never:
  %x = add i32 %x, 0
  ret i32 %x
}
