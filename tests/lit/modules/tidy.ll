; RUN: %opt -passes='lv-fused(lv-promote,lv-dce)' -S %s | FileCheck %s

; CHECK-LABEL: @small_copies(
; CHECK-NEXT: [[WORD:%.*]] = load i32, ptr %from, align 2
; CHECK-NEXT: store i32 [[WORD]], ptr %to, align 1
; CHECK-NEXT: memcpy{{.*}} 3, i1 false
; CHECK-NEXT: memcpy{{.*}} 16, i1 false
; CHECK-NEXT: memcpy{{.*}} 8, i1 true
; CHECK-NEXT: memcpy{{.*}} %length
define void @small_copies(ptr %to, ptr %from, i64 %length) {
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr align 2 %from, i64 4, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 3, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 8, i1 true)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %length, i1 false)
  ret void
}

; CHECK-LABEL: @nested_fields(
; CHECK: %row = extractvalue
; CHECK-NEXT: call void @use(i32 %x, i32 5, [2 x i32] %row)
define void @nested_fields(i32 %x, i32 %y) {
  %one = insertvalue { i32, [2 x i32] } { i32 5, [2 x i32] poison }, i32 %x, 1, 0
  %two = insertvalue { i32, [2 x i32] } %one, i32 %y, 1, 1
  %inserted = extractvalue { i32, [2 x i32] } %two, 1, 0
  %original = extractvalue { i32, [2 x i32] } %two, 0
  %row = extractvalue { i32, [2 x i32] } %two, 1
  call void @use(i32 %inserted, i32 %original, [2 x i32] %row)
  ret void
}

declare void @use(i32, i32, [2 x i32])

; Nothing is inside `unused`, and nothing is apart from `lonely`.
; CHECK-LABEL: @scopes(
; CHECK-NEXT: scope.decl(metadata [[USEFUL:![0-9]+]])
; CHECK-NEXT: store i8 1, ptr %p, align 1, !alias.scope [[USEFUL]],
define void @scopes(ptr %p, ptr %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !{!1})
  call void @llvm.experimental.noalias.scope.decl(metadata !{!2})
  call void @llvm.experimental.noalias.scope.decl(metadata !{!3})
  store i8 1, ptr %p, !alias.scope !{!1}, !noalias !{!2}
  store i8 2, ptr %q, !noalias !{!1, !2}
  store i8 3, ptr %q, !alias.scope !{!3}
  store i8 4, ptr %q, !alias.scope !{!1, !3}
  ret void
}

!0 = !{!"domain"}
!1 = !{!"useful", !0}
!2 = !{!"unused", !0}
!3 = !{!"lonely", !0}
