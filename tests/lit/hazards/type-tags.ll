; Accesses that evidently meet do so whatever their type tags say, as in LLVM.
; RUN: %opt -passes=lv-dse -S %s | FileCheck %s
; RUN: %opt -passes=lv-optimize -S %s | FileCheck %s

@pair = global i64 0

; CHECK-LABEL: @inside_a_global(
; CHECK: %v = load i64, ptr @pair
define i64 @inside_a_global(i64 %x) {
  store i64 %x, ptr @pair, !tbaa !10
  store i16 0, ptr getelementptr (i8, ptr @pair, i64 4), !tbaa !11
  %v = load i64, ptr @pair, !tbaa !10
  ret i64 %v
}

; CHECK-LABEL: @one_index_in_two_scales(
; CHECK: %v = load i64
define i64 @one_index_in_two_scales(ptr %p, i64 %i, i64 %x) {
  %whole = getelementptr inbounds i64, ptr %p, i64 %i
  store i64 %x, ptr %whole, !tbaa !10
  %j = shl nsw i64 %i, 2
  %part = getelementptr inbounds i16, ptr %p, i64 %j
  store i16 0, ptr %part, !tbaa !11
  %v = load i64, ptr %whole, !tbaa !10
  ret i64 %v
}

; CHECK-LABEL: @either_half(
; CHECK: %v = load i64
define i64 @either_half(ptr %p, i1 %c, i64 %x) {
  store i64 %x, ptr %p, !tbaa !10
  %upper = getelementptr inbounds i8, ptr %p, i64 4
  %half = select i1 %c, ptr %upper, ptr %p
  store i16 0, ptr %half, !tbaa !11
  %v = load i64, ptr %p, !tbaa !10
  ret i64 %v
}

declare void @wait() memory(inaccessiblemem: readwrite)

; CHECK-LABEL: @either_half_by_a_branch(
; CHECK: %v = load i64
define i64 @either_half_by_a_branch(ptr %p, i1 %c, i64 %x) {
entry:
  store i64 %x, ptr %p, !tbaa !10
  br i1 %c, label %side, label %join
side:
  call void @wait()
  %upper = getelementptr inbounds i8, ptr %p, i64 4
  br label %join
join:
  %half = phi ptr [ %upper, %side ], [ %p, %entry ]
  store i16 0, ptr %half, !tbaa !11
  %v = load i64, ptr %p, !tbaa !10
  ret i64 %v
}

declare ptr @same(ptr returned) memory(none)

; CHECK-LABEL: @handed_back(
; CHECK: %v = load i64
define i64 @handed_back(ptr %p, i64 %x) {
  store i64 %x, ptr %p, !tbaa !10
  %q = call ptr @same(ptr %p)
  store i16 0, ptr %q, !tbaa !11
  %v = load i64, ptr %p, !tbaa !10
  ret i64 %v
}

; CHECK-LABEL: @one_pointer_loaded_twice(
; CHECK: %v = load i64
define i64 @one_pointer_loaded_twice(ptr noalias %holder, i64 %x) {
  %p = load ptr, ptr %holder
  store i64 %x, ptr %p, !tbaa !10
  %q = load ptr, ptr %holder
  store i16 0, ptr %q, !tbaa !11
  %v = load i64, ptr %p, !tbaa !10
  ret i64 %v
}

; CHECK-LABEL: @read_as_another_type(
; CHECK: store i64 %x
; CHECK: load i16
define i16 @read_as_another_type(i64 %x) {
  store i64 %x, ptr @pair, !tbaa !10
  %v = load i16, ptr getelementptr (i8, ptr @pair, i64 4), !tbaa !11
  store i64 0, ptr @pair, !tbaa !10
  ret i16 %v
}

; The second store writes the same bits, but only it can be read through %q.
; CHECK-LABEL: @same_bits_of_a_new_type(
; CHECK: store i64 %x
; CHECK: %v = load i64, ptr %q
define i64 @same_bits_of_a_new_type(ptr %p, ptr %q, i64 %x) {
  store i64 %x, ptr %p, !tbaa !10
  store i64 %x, ptr %p, !tbaa !12
  %v = load i64, ptr %q, !tbaa !12
  store i64 0, ptr %p, !tbaa !10
  ret i64 %v
}

; These are two inlined calls of one Fortran routine, whose dummies are apart only within each.
; CHECK-LABEL: @dummies_of_two_calls(
; CHECK: %v = load i64
define i64 @dummies_of_two_calls(ptr %p, ptr %q, i64 %x) {
  store i64 %x, ptr %p, !tbaa !30
  store i64 0, ptr %q, !tbaa !31
  %v = load i64, ptr %p, !tbaa !30
  ret i64 %v
}

; CHECK-LABEL: @a_descriptor_is_never_data(
; CHECK: ret i64 %x
define i64 @a_descriptor_is_never_data(ptr %p, ptr %q, i64 %x) {
  store i64 %x, ptr %p, !tbaa !32
  store i64 0, ptr %q, !tbaa !31
  %v = load i64, ptr %p, !tbaa !32
  ret i64 %v
}

!0 = !{!"types"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"long", !1, i64 0}
!3 = !{!"short", !1, i64 0}
!4 = !{!"long long", !1, i64 0}
!10 = !{!2, !2, i64 0}
!11 = !{!3, !3, i64 0}
!12 = !{!4, !4, i64 0}
!20 = !{!"Flang function root put"}
!21 = !{!"any access", !20, i64 0}
!22 = !{!"any data access", !21, i64 0}
!23 = !{!"descriptor member", !21, i64 0}
!24 = !{!"dummy arg data", !22, i64 0}
!25 = !{!"dummy arg data/to", !24, i64 0}
!26 = !{!"dummy arg data/from", !24, i64 0}
!30 = !{!25, !25, i64 0}
!31 = !{!26, !26, i64 0}
!32 = !{!23, !23, i64 0}
