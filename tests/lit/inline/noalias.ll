; A noalias parameter promises something only during its own call.
; RUN: %opt -passes='lv-inline<release>(lv-optimize)' -S %s | FileCheck %s
; RUN: %opt -passes='lv-inline(lv-optimize)' -S %s | FileCheck %s --check-prefix=FAST

; FAST-NOT: scope
declare void @keep(ptr)

define internal void @moves(ptr noalias %to, ptr %from) alwaysinline {
  %value = load i32, ptr %from
  %next = add i32 %value, 1
  store i32 %next, ptr %to
  ret void
}

; CHECK-LABEL: @twice(
; CHECK-NEXT: scope.decl(metadata [[FIRST:![0-9]+]])
; CHECK-NEXT: load i32, ptr %b, align 4, !noalias [[FIRST]]
; CHECK: store i32 {{.*}}, ptr %a, align 4, !alias.scope [[FIRST]]
; CHECK-NOT: [[FIRST]]
; CHECK: scope.decl(metadata [[SECOND:![0-9]+]])
; CHECK-NEXT: load i32, ptr %c, align 4, !noalias [[SECOND]]
; CHECK: store i32 {{.*}}, ptr %b, align 4, !alias.scope [[SECOND]]
define void @twice(ptr %a, ptr %b, ptr %c) {
  call void @moves(ptr %a, ptr %b)
  call void @moves(ptr %b, ptr %c)
  ret void
}

define internal i32 @lets_it_escape(ptr noalias %p, ptr %place) alwaysinline {
  call void @keep(ptr %p)
  %same = load ptr, ptr %place
  store i32 1, ptr %p
  %value = load i32, ptr %same
  ret i32 %value
}

; CHECK-LABEL: @comes_back(
; CHECK: load ptr, ptr %place, align 8, !noalias
; CHECK: load i32, ptr %{{[^,]*}}, align 4{{$}}
define i32 @comes_back(ptr %p, ptr %place) {
  %value = call i32 @lets_it_escape(ptr %p, ptr %place)
  ret i32 %value
}

define internal i32 @only_reads(ptr noalias readonly %p) alwaysinline {
  %value = load i32, ptr %p
  ret i32 %value
}

; CHECK-LABEL: @writes_between(
; CHECK-NEXT: load i32, ptr %p
; CHECK-NEXT: store
; CHECK-NEXT: load i32, ptr %p
define i32 @writes_between(ptr %p, ptr %q) {
  %before = call i32 @only_reads(ptr %p)
  store i32 1, ptr %q
  %after = call i32 @only_reads(ptr %p)
  %change = sub i32 %after, %before
  ret i32 %change
}
