; RUN: %opt -passes=lv-dse -S %s | FileCheck %s
; RUN: %opt -passes=lv-optimize -S %s | FileCheck %s

declare void @opaque()
declare void @inspect(ptr readonly nocapture)
declare void @keep(ptr)
declare void @set(ptr nocapture) memory(argmem: write) nounwind willreturn nosync
declare i1 @again() memory(inaccessiblemem: readwrite)

@other = global i32 0

; CHECK-LABEL: @other_types(
; CHECK: ret i32 1
define i32 @other_types(ptr %p, ptr %q, ptr %r) {
  store i32 1, ptr %p, !tbaa !10
  store float 2.0, ptr %q, !tbaa !11
  store i32 3, ptr %r, !tbaa !12
  %v = load i32, ptr %p, !tbaa !10
  ret i32 %v
}

; CHECK-LABEL: @not_escaped(
; CHECK: ret i32 %x
define i32 @not_escaped(ptr %table, i32 %x) {
  %local = alloca i32
  store i32 %x, ptr %local
  call void @inspect(ptr %local)
  call void @opaque()
  %p = load ptr, ptr %table
  store i32 2, ptr %p
  %v = load i32, ptr %local
  ret i32 %v
}

; CHECK-LABEL: @escapes_later(
; CHECK: ret i32 %x
define i32 @escapes_later(i32 %x) {
  %local = alloca i32
  store i32 %x, ptr %local
  call void @opaque()
  %v = load i32, ptr %local
  call void @keep(ptr %local)
  ret i32 %v
}

; CHECK-LABEL: @noalias_argument(
; CHECK: ret i32 %x
define i32 @noalias_argument(ptr noalias %p, i32 %x) {
  store i32 %x, ptr %p
  call void @opaque()
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @writes_only_its_argument(
; CHECK: ret i32 %x
define i32 @writes_only_its_argument(ptr %p, ptr noalias %out, i32 %x) {
  store i32 %x, ptr %p
  call void @set(ptr %out)
  %v = load i32, ptr %p
  ret i32 %v
}

; The first load keeps no promise that the second lacks.
; CHECK-LABEL: @across_a_join_and_a_loop(
; CHECK: %a = load i32, ptr %p, align 4{{$}}
; CHECK-NOT: load
; CHECK: ret i32 %a
define i32 @across_a_join_and_a_loop(ptr %p, i1 %c) {
entry:
  %a = load i32, ptr %p, !range !{i32 0, i32 10}
  %next = getelementptr i8, ptr %p, i64 4
  br i1 %c, label %side, label %loop
side:
  store i32 %a, ptr %next
  br label %loop
loop:
  %b = load i32, ptr %p
  %more = call i1 @again()
  store i32 %b, ptr %next
  br i1 %more, label %loop, label %done
done:
  ret i32 %b
}

!0 = !{!"types"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!10 = !{!4, !2, i64 0}
!11 = !{!3, !3, i64 0}
!12 = !{!4, !2, i64 4}
