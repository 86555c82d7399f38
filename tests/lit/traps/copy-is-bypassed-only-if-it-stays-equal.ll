; RUN: %opt -passes=lv-optimize -S %s -o %t && %judged
; RUN: %opt -passes=lv-thread,lv-combine,lv-pipeline -S %s -o %t && %judged

; Reading the source in place of its copy needs a source that has not changed, and must not carry over
; what was promised of the copy: that it overlaps nothing, and lies outside a scope.

define void @source_is_written(ptr noalias noundef %to, ptr noalias noundef %from) {
  %saved = alloca [24 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %saved, ptr %from, i64 24, i1 false)
  %last = getelementptr inbounds i8, ptr %from, i64 23
  store i8 77, ptr %last
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %saved, i64 24, i1 false)
  ret void
}

define void @the_two_ends_overlap(ptr noundef %to, ptr noundef %from) {
  %saved = alloca [24 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %saved, ptr %from, i64 24, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %saved, i64 24, i1 false)
  ret void
}

define i8 @scope_stays_with_the_copy(ptr noalias noundef %from, i8 noundef %x) {
  %saved = alloca [24 x i8]
  store i8 %x, ptr %from, !alias.scope !0
  call void @llvm.memcpy.p0.p0.i64(ptr %saved, ptr %from, i64 24, i1 false)
  %seen = load i8, ptr %saved, !noalias !0
  store i8 0, ptr %from, !alias.scope !0
  ret i8 %seen
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
