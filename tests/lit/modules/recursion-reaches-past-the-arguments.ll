; RUN: %opt -passes=lv-tier -S %s | FileCheck %s
; RUN: %opt -passes='lv-tier<release>' -S %s | FileCheck %s

; A function that calls itself on a pointer that it loaded, or on a global, touches more than its arguments.
@root = global i8 0

; CHECK-NOT: memory(argmem:
; CHECK-LABEL: define {{.*}}@visit_chain(
define void @visit_chain(ptr %link) noinline {
entry:
  %rest = load ptr, ptr %link
  %is_end = icmp eq ptr %rest, null
  br i1 %is_end, label %visit, label %descend
descend:
  call void @visit_chain(ptr %rest)
  br label %visit
visit:
  %visited = getelementptr inbounds i8, ptr %link, i64 8
  store i8 1, ptr %visited
  ret void
}

; CHECK-LABEL: define {{.*}}@tail_is_visited(
; CHECK: ret i8 {{%|1}}
define i8 @tail_is_visited() {
  %head = alloca { ptr, i8 }
  %tail = alloca { ptr, i8 }
  store ptr %tail, ptr %head
  store ptr null, ptr %tail
  %visited = getelementptr inbounds i8, ptr %tail, i64 8
  store i8 0, ptr %visited
  call void @visit_chain(ptr %head)
  %seen = load i8, ptr %visited
  ret i8 %seen
}

; CHECK-NOT: memory(argmem:
; CHECK-LABEL: define {{.*}}@visit_root_first(
define void @visit_root_first(ptr %flag, i1 %is_root) noinline {
entry:
  br i1 %is_root, label %visit, label %descend
descend:
  call void @visit_root_first(ptr @root, i1 true)
  br label %visit
visit:
  store i8 1, ptr %flag
  ret void
}
