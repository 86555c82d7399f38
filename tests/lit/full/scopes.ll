; RUN: %opt -passes=lv-optimize -S %s | FileCheck %s
; RUN: %opt -passes=lv-pipeline -S %s %unchanged

; A scope says something only if an access lies in it.
; CHECK-LABEL: @one_scope_is_empty(
; CHECK-NEXT: call void @llvm.experimental.noalias.scope.decl(metadata [[NAMED:![0-9]+]])
; CHECK-NEXT: load i8, ptr %p, align 1, !alias.scope [[NAMED]]
define i8 @one_scope_is_empty(ptr %p, ptr %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  call void @llvm.experimental.noalias.scope.decl(metadata !4)
  %x = load i8, ptr %p, align 1, !alias.scope !4
  store i8 0, ptr %q, align 1, !noalias !5
  ret i8 %x
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}
!5 = !{!1, !2}
