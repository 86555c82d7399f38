; What a callee promised about one run of itself is not promised about two, or about its caller's allocas.
; RUN: %opt -passes=lv-inline -S %s | FileCheck %s

declare void @use(ptr)
declare i32 @personality(...)

define internal void @scoped(ptr %p, ptr %q) alwaysinline {
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %v = load volatile i32, ptr %q, !noalias !2
  store volatile i32 %v, ptr %p, !alias.scope !2
  ret void
}

; CHECK-LABEL: @twice(
; CHECK: scope.decl(metadata [[A:![0-9]+]])
; CHECK-NEXT: load volatile {{.*}} !noalias [[A]]{{$}}
; CHECK-NEXT: store volatile {{.*}} !alias.scope [[A]]{{$}}
; CHECK-NOT: scope.decl(metadata [[A]])
; CHECK: scope.decl(metadata [[B:![0-9]+]])
; CHECK-NEXT: load volatile {{.*}} !noalias [[B]]{{$}}
; CHECK-NEXT: store volatile {{.*}} !alias.scope [[B]]{{$}}
define void @twice(ptr %p, ptr %q) {
  call void @scoped(ptr %p, ptr %q)
  call void @scoped(ptr %q, ptr %p)
  ret void
}

define internal void @plain(ptr %p) alwaysinline {
  store volatile i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @the_calls_own(
; CHECK: store volatile i32 0, {{.*}} !alias.scope [[OWN:![0-9]+]]
; CHECK: store volatile i32 1, {{.*}} !noalias [[OWN]], !llvm.access.group
define void @the_calls_own(ptr %p, ptr %q) {
  store volatile i32 0, ptr %q, !alias.scope !2
  call void @plain(ptr %p), !noalias !2, !llvm.access.group !3
  ret void
}

define internal void @ends_in_a_call(ptr %p) alwaysinline {
  notail call void @use(ptr null)
  tail call void @use(ptr %p)
  ret void
}

; CHECK-LABEL: @tails(
; CHECK: notail call void @use(ptr null)
; CHECK-NEXT: {{^ *}}call void @use(ptr %slot)
; CHECK: notail call void @use(ptr null)
; CHECK-NEXT: {{^ *}}tail call void @use(ptr %p)
define void @tails(ptr %p) {
  %slot = alloca i32
  call void @ends_in_a_call(ptr %slot)
  tail call void @ends_in_a_call(ptr %p)
  ret void
}

define internal void @demanding() alwaysinline sspstrong "min-legal-vector-width"="512" personality ptr @personality {
  invoke void @use(ptr null) to label %done unwind label %pad
done:
  ret void
pad:
  %caught = landingpad { ptr, i32 } catch ptr null
  ret void
}

; CHECK: @first_taker() [[TAKEN:#[0-9]+]] personality ptr @personality
; CHECK: @second_taker() [[TAKEN]] personality ptr @personality
; CHECK: attributes [[TAKEN]] = { {{(nounwind )?}}sspstrong "min-legal-vector-width"="512" }
define void @first_taker() ssp mustprogress "min-legal-vector-width"="128" {
  call void @demanding()
  ret void
}

define void @second_taker() ssp mustprogress "min-legal-vector-width"="128" {
  call void @demanding()
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
!3 = distinct !{}
