; RUN: %opt -passes=lv-dse -S %s -o %t.ll && FileCheck %s < %t.ll
; RUN: %referee %s %t.ll
; RUN: %opt -passes='lv(dse)' -S %s | FileCheck %s
; RUN: %opt -passes='lv-dse<conservative>' -S %s %unchanged

declare void @opaque()
declare void @inspect(ptr readonly nocapture)

; CHECK-LABEL: @overwritten_on_both_paths(
; CHECK-NOT: store i32 1,
; CHECK: store i32 2,
; CHECK: store i64 3,
define void @overwritten_on_both_paths(ptr %p, i1 %c) {
  %field = getelementptr i8, ptr %p, i64 4
  store i32 1, ptr %field
  br i1 %c, label %left, label %right
left:
  store i32 2, ptr %field
  ret void
right:
  store i64 3, ptr %p
  ret void
}

; CHECK-LABEL: @under_a_fill(
; CHECK-NEXT: @llvm.memset{{.*}}i8 7, i64 32
; CHECK-NEXT: ret void
define void @under_a_fill(ptr %p) {
  %field = getelementptr i8, ptr %p, i64 8
  store i64 1, ptr %field
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 24, i1 false)
  call void @llvm.memset.p0.i64(ptr %p, i8 7, i64 32, i1 false)
  ret void
}

; Each of the two makes the other needless.
; CHECK-LABEL: @twice_the_same(
; CHECK-NEXT: store i32 %x, ptr %p
; CHECK-NEXT: ret void
define void @twice_the_same(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  store i32 %x, ptr %p
  ret void
}

; CHECK-LABEL: @already_there(
; CHECK-NEXT: @llvm.memset
; CHECK-NEXT: ret void
define void @already_there(ptr %p, ptr %q) {
  %v = load i16, ptr %q
  store i16 %v, ptr %q
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 24, i1 false)
  %field = getelementptr i8, ptr %p, i64 16
  store ptr null, ptr %field
  ret void
}

; CHECK-LABEL: @never_read(
; CHECK-NEXT: call void @opaque()
; CHECK-NEXT: ret void
define void @never_read(ptr %from, i64 %i) {
  %local = alloca [8 x i32]
  call void @llvm.lifetime.start.p0(i64 -1, ptr %local)
  call void @llvm.memcpy.p0.p0.i64(ptr %local, ptr %from, i64 32, i1 false)
  call void @opaque()
  %at = getelementptr i32, ptr %local, i64 %i
  store i32 1, ptr %at
  call void @llvm.lifetime.end.p0(i64 -1, ptr %local)
  ret void
}

; CHECK-LABEL: @after_the_last_read(
; CHECK: store i32 1,
; CHECK-NOT: store
; CHECK: ret void
define void @after_the_last_read() {
  %local = alloca i32
  store i32 1, ptr %local
  call void @inspect(ptr %local)
  store i32 2, ptr %local
  call void @opaque()
  ret void
}

; CHECK-LABEL: @through_a_temporary(
; CHECK-NEXT: [[PART:%.+]] = getelementptr inbounds nuw i8, ptr %from, i64 4
; CHECK-NEXT: @llvm.memcpy.p0.p0.i64(ptr align 8 %to, ptr align 4 [[PART]], i64 20, i1 false)
; CHECK-NEXT: ret void
define void @through_a_temporary(ptr noalias %to, ptr %from) {
  %copy = alloca [32 x i8], align 16
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %copy, ptr align 8 %from, i64 32, i1 false)
  %part = getelementptr i8, ptr %copy, i64 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %to, ptr align 4 %part, i64 20, i1 false)
  ret void
}

; CHECK-LABEL: @there_and_back(
; CHECK-NEXT: ret void
define void @there_and_back(ptr %p) {
  %copy = alloca [24 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %p, i64 24, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %copy, i64 24, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %p, i64 24, i1 false)
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 0, i1 false)
  ret void
}

; CHECK-LABEL: @copy_of_one_value(
; CHECK-NEXT: store double %x, ptr %to, align 2
; CHECK-NEXT: ret void
define void @copy_of_one_value(ptr %to, double %x) {
  %local = alloca double
  store double %x, ptr %local
  call void @llvm.memcpy.p0.p0.i64(ptr align 2 %to, ptr align 8 %local, i64 8, i1 false)
  ret void
}

; CHECK-LABEL: @load_from_a_copy(
; CHECK-NEXT: %v = load i64, ptr %from, align 1{{$}}
; CHECK-NEXT: ret i64 %v
define i64 @load_from_a_copy(ptr %from) {
  %copy = alloca [16 x i8], align 8
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %copy, ptr %from, i64 16, i1 false)
  %v = load i64, ptr %copy, align 8, !tbaa !{!1, !1, i64 0}
  ret i64 %v
}

; CHECK-LABEL: @load_from_a_fill(
; CHECK: ret i16 514
define i16 @load_from_a_fill(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 16, i1 false)
  %field = getelementptr i8, ptr %p, i64 14
  %v = load i16, ptr %field
  ret i16 %v
}

; CHECK-LABEL: @part_of_a_store(
; CHECK: [[HIGH:%.+]] = lshr i32 %x, 16
; CHECK-NEXT: %v = trunc i32 [[HIGH]] to i8
define i8 @part_of_a_store(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %third = getelementptr i8, ptr %p, i64 2
  %v = load i8, ptr %third
  ret i8 %v
}

!0 = !{!"types"}
!1 = !{!"long", !0, i64 0}

; The first temporary has ended by the last copy, and the source is still there.
; CHECK-LABEL: @chain_of_temporaries(
; CHECK-NOT: alloca
; CHECK: [[PART:%.*]] = getelementptr inbounds nuw i8, ptr %from, i64 12
; CHECK-NEXT: call void @llvm.memcpy.p0.p0.i64(ptr align 1 %to, ptr align 1 [[PART]], i64 16, i1 false)
; CHECK-NEXT: ret
define void @chain_of_temporaries(ptr noalias %to, ptr noalias %from) {
  %first = alloca [32 x i8]
  %second = alloca [24 x i8]
  call void @llvm.lifetime.start.p0(i64 -1, ptr %first)
  call void @llvm.memcpy.p0.p0.i64(ptr %first, ptr %from, i64 32, i1 false)
  %at8 = getelementptr i8, ptr %first, i64 8
  call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %at8, i64 24, i1 false)
  call void @llvm.lifetime.end.p0(i64 -1, ptr %first)
  %at4 = getelementptr i8, ptr %second, i64 4
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %at4, i64 16, i1 false)
  ret void
}

declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
