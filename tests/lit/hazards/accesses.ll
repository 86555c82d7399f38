; Every access here is needed.
; RUN: %opt -passes=lv-dse -S %s %unchanged

declare void @opaque()
declare void @keep(ptr)
declare void @by_value(ptr byval(i32) writeonly)
declare void @set(ptr nocapture) memory(argmem: write) nounwind willreturn nosync
declare void @wait(ptr nocapture) memory(argmem: readwrite) nounwind willreturn
declare i32 @may_unwind() memory(none) willreturn
declare i32 @save(ptr) returns_twice
declare i1 @again() memory(inaccessiblemem: readwrite) nounwind willreturn nosync
declare i32 @personality(...)

@global = global i32 0

define void @seen_after_unwinding(ptr noalias %p) {
  store i32 1, ptr %p
  %v = call i32 @may_unwind()
  store i32 %v, ptr %p
  ret void
}

define i32 @seen_by_a_cleanup() personality ptr @personality {
  %local = alloca i32
  store i32 1, ptr %local
  invoke void @set(ptr %local) to label %done unwind label %cleanup
done:
  ret i32 0
cleanup:
  %e = landingpad { ptr, i32 } cleanup
  %v = load i32, ptr %local
  ret i32 %v
}

define void @seen_by_another_thread(ptr %p, ptr noalias %flag) {
  store i32 1, ptr %p
  store atomic i32 1, ptr %flag release, align 4
  store i32 2, ptr %p
  store volatile i32 3, ptr %p
  store volatile i32 3, ptr %p
  ret void
}

define i32 @written_by_another_thread(ptr %p, ptr noalias %flag) {
  store i32 1, ptr %p
  call void @wait(ptr %flag)
  %v = load i32, ptr %p
  ret i32 %v
}

define void @passed_by_value() {
  %local = alloca i32
  store i32 1, ptr %local
  call void @by_value(ptr byval(i32) %local)
  ret void
}

define i32 @argument_is_a_global() {
  store i32 1, ptr @global
  call void @set(ptr @global)
  %v = load i32, ptr @global
  ret i32 %v
}

define i32 @escaped_in_the_last_round() {
entry:
  %local = alloca i32
  br label %loop
loop:
  store i32 1, ptr %local
  call void @opaque()
  %v = load i32, ptr %local
  call void @keep(ptr %local)
  %more = call i1 @again()
  br i1 %more, label %loop, label %done
done:
  ret i32 %v
}

define i32 @far_from_its_object(i64 %i) {
  %local = alloca [8 x i32]
  store i32 1, ptr %local
  %a = getelementptr i8, ptr %local, i64 %i
  %b = getelementptr i8, ptr %a, i64 %i
  %c = getelementptr i8, ptr %b, i64 %i
  %d = getelementptr i8, ptr %c, i64 %i
  %e = getelementptr i8, ptr %d, i64 %i
  %f = getelementptr i8, ptr %e, i64 %i
  %g = getelementptr i8, ptr %f, i64 %i
  store i32 2, ptr %g
  %v = load i32, ptr %local
  ret i32 %v
}

define i32 @written_later_in_the_loop(ptr %p, ptr %q) {
entry:
  store i32 1, ptr %p
  br label %loop
loop:
  %v = load i32, ptr %p
  %more = call i1 @again()
  br i1 %more, label %latch, label %done
latch:
  store i8 2, ptr %q
  br label %loop
done:
  ret i32 %v
}

define void @another_address_in_each_round(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 1, ptr %at
  %next = add i64 %i, 1
  %more = call i1 @again()
  br i1 %more, label %loop, label %done
done:
  store i32 2, ptr %at
  ret void
}

define i32 @comes_back_twice(ptr %context) {
  %local = alloca i32
  store i32 1, ptr %local
  %r = call i32 @save(ptr %context) returns_twice
  %v = load i32, ptr %local
  store i32 2, ptr %local
  call void @opaque()
  ret i32 %v
}

define void @checked(ptr %p) sanitize_address {
  store i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}

define void @suspends(ptr %p) presplitcoroutine {
  store i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}

define i8 @bits_that_a_store_leaves_open(ptr %p, i12 %x) {
  store i12 %x, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}

define i64 @pointer_as_an_integer(ptr %p) {
  store ptr %p, ptr %p
  %v = load i64, ptr %p
  ret i64 %v
}

define i32 @past_the_fill(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 15, i1 false)
  %last = getelementptr i8, ptr %p, i64 12
  %v = load i32, ptr %last
  ret i32 %v
}

define void @ends_may_overlap(ptr %to, ptr %from) {
  %copy = alloca [24 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %from, i64 24, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %copy, i64 24, i1 false)
  ret void
}

define void @source_ends(ptr noalias %to) {
  %source = alloca [24 x i8]
  %copy = alloca [24 x i8]
  call void @llvm.lifetime.start.p0(i64 -1, ptr %source)
  call void @set(ptr %source)
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %source, i64 24, i1 false)
  call void @llvm.lifetime.end.p0(i64 -1, ptr %source)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %copy, i64 24, i1 false)
  ret void
}

; Allocated memory takes the type of each store.
define void @changes_its_type(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !10
  %v = load i8, ptr %q
  store i8 %v, ptr @global, !tbaa !11
  store float 2.0, ptr %q, !tbaa !11
  store i32 1, ptr %p, !tbaa !10
  ret void
}

define i32 @field_and_scalar(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !12
  store i32 2, ptr %q, !tbaa !10
  %v = load i32, ptr %p, !tbaa !12
  ret i32 %v
}

define i32 @another_language(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !10
  store float 2.0, ptr %q, !tbaa !13
  %v = load i32, ptr %p, !tbaa !10
  ret i32 %v
}

declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)

!0 = !{!"types"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!5 = !{!"other types"}
!6 = !{!"real", !5, i64 0}
!10 = !{!2, !2, i64 0}
!11 = !{!3, !3, i64 0}
!12 = !{!4, !2, i64 4}
!13 = !{!6, !6, i64 0}
