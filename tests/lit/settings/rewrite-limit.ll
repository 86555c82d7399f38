; RUN: env LV_REWRITE_LIMIT=0 %opt -passes=lv-pipeline -S %s %unchanged
; RUN: env LV_REWRITE_LIMIT=1 %opt -passes=lv-pipeline -S %s | FileCheck %s --check-prefix=ONE
; RUN: env LV_REWRITE_LIMIT=2 %opt -passes=lv-pipeline -S %s | FileCheck %s --check-prefix=TWO
; RUN: env LV_REWRITE_LIMIT=3 %opt -passes=lv-pipeline -S %s | FileCheck %s --check-prefix=ALL

; All pass runs of a process share the limit.
; RUN: env LV_REWRITE_LIMIT=2 %opt -passes='function(lv-fold),lv-fold' -S %s | FileCheck %s --check-prefix=TWO

declare void @use(...)

; ONE: @use(i32 3, i32 %b)
; TWO: @use(i32 3, i32 7)
; ALL: @use(i32 3, i32 7)
define void @first() {
  %a = add i32 1, 2
  %b = add i32 3, 4
  call void (...) @use(i32 %a, i32 %b)
  ret void
}

; ONE: ret i32 %c
; TWO: ret i32 %c
; ALL: ret i32 11
define i32 @second() {
  %c = add i32 5, 6
  ret i32 %c
}
