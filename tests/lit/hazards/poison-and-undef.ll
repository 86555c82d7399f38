; RUN: %opt -passes=lv-pipeline -S %s -o %t
; RUN: FileCheck %s < %t
; RUN: %referee %s %t

declare void @use(...)

; %x may be poison, which is less defined than undef.
; CHECK-LABEL: @undef_arm(
; CHECK-NOT: ret i32 %x
; CHECK: ret i32
define i32 @undef_arm(i1 noundef %c, i32 %x) {
  %v = select i1 %c, i32 %x, i32 undef
  ret i32 %v
}

; CHECK-LABEL: @undef_incoming(
; CHECK-NOT: ret i32 %x
; CHECK: ret i32
define i32 @undef_incoming(i1 noundef %c, i32 %x) {
entry:
  br i1 %c, label %side, label %join
side:
  call void (...) @use()
  br label %join
join:
  %v = phi i32 [ %x, %side ], [ undef, %entry ]
  ret i32 %v
}

; A range holds only of a value that is not poison, and frozen poison can be anything.
; CHECK-LABEL: @range_ends_at_freeze(
; CHECK: ret i1 %
define i1 @range_ends_at_freeze(i8 %x) {
  %masked = and i8 %x, 3
  %frozen = freeze i8 %masked
  %small = icmp ult i8 %frozen, 4
  ret i1 %small
}

; CHECK-LABEL: @non_null_ends_at_freeze(
; CHECK: ret i1 %
define i1 @non_null_ends_at_freeze(ptr nonnull %p) {
  %frozen = freeze ptr %p
  %null = icmp eq ptr %frozen, null
  ret i1 %null
}

; The survivor loses its range, so nothing may be concluded from it about the second load.
; CHECK-LABEL: @range_of_the_survivor(
; CHECK: @use(i8 %a, i1 %
define void @range_of_the_survivor(ptr noundef %p) {
  %a = load i8, ptr %p, !range !{i8 0, i8 2}
  %b = load i8, ptr %p
  %small = icmp ult i8 %b, 2
  call void (...) @use(i8 %a, i1 %small)
  ret void
}

; CHECK-LABEL: @flag_of_the_survivor(
; CHECK: @use(i8 %a, i1 %
define void @flag_of_the_survivor(i8 noundef %x) {
  %a = add nuw i8 %x, 1
  %b = add i8 %x, 1
  %zero = icmp eq i8 %b, 0
  call void (...) @use(i8 %a, i1 %zero)
  ret void
}

; A select hides the poison of the arm that it does not choose; `and` would not.
; CHECK-LABEL: @short_circuit(
; CHECK-NOT: and i1
; CHECK: ret i1
define i1 @short_circuit(i1 noundef %a, i1 %b) {
entry:
  br i1 %a, label %second, label %join
second:
  br label %join
join:
  %v = phi i1 [ false, %entry ], [ %b, %second ]
  ret i1 %v
}

; CHECK-LABEL: @noundef_is_not_hoisted(
; CHECK: {{br i1|call i8 @llvm.umax.i8\(i8 %x}}
define i8 @noundef_is_not_hoisted(i1 noundef %c, i8 %x) {
entry:
  br i1 %c, label %side, label %join
side:
  %most = call noundef i8 @llvm.umax.i8(i8 noundef %x, i8 3)
  br label %join
join:
  %v = phi i8 [ 0, %entry ], [ %most, %side ]
  ret i8 %v
}

; CHECK-LABEL: @fast_math_on_a_phi(
; CHECK-NOT: nnan
; CHECK: @use(
define void @fast_math_on_a_phi(i1 %c, float %x) {
entry:
  br i1 %c, label %side, label %join
side:
  fence seq_cst
  br label %join
join:
  %a = phi nnan float [ %x, %entry ], [ 1.0, %side ]
  %b = phi float [ %x, %entry ], [ 1.0, %side ]
  call void (...) @use(float %b)
  ret void
}
