; RUN: %opt -passes=lv-optimize -S %s -o %t && %judged
; RUN: %opt -passes=lv-thread,lv-combine,lv-pipeline -S %s -o %t && %judged

; A copy is a fill only if its whole source range was filled. Start and length both count.

define void @too_long(ptr noalias noundef %to, ptr noalias noundef %from) {
  call void @llvm.memset.p0.i64(ptr %from, i8 9, i64 24, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 25, i1 false)
  ret void
}

define void @same_length_but_later(ptr noalias noundef %to, ptr noalias noundef %from) {
  call void @llvm.memset.p0.i64(ptr %from, i8 9, i64 24, i1 false)
  %later = getelementptr inbounds i8, ptr %from, i64 5
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %later, i64 24, i1 false)
  ret void
}

define void @onto_the_fill_itself(ptr noundef %row) {
  call void @llvm.memset.p0.i64(ptr %row, i8 9, i64 24, i1 false)
  %later = getelementptr inbounds i8, ptr %row, i64 5
  call void @llvm.memmove.p0.p0.i64(ptr %row, ptr %later, i64 24, i1 false)
  ret void
}

define i32 @load_across_the_end(ptr noundef %row) {
  call void @llvm.memset.p0.i64(ptr %row, i8 9, i64 24, i1 false)
  %edge = getelementptr inbounds i8, ptr %row, i64 21
  %word = load i32, ptr %edge, align 1
  ret i32 %word
}
