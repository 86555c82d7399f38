; RUN: env LV_FOLD_MAX_ROUNDS=2 %opt -passes='lv-fold<conservative>' -S %s | FileCheck %s --check-prefix=TWO
; RUN: env LV_FOLD_MAX_ROUNDS=2 %opt -passes=lv-fold -S %s | FileCheck %s --check-prefix=ALL
; RUN: env LV_FOLD_MAX_ROUNDS=2 %opt -passes='lv-fold<conservative;fold-max-rounds=3>' -S %s | FileCheck %s --check-prefix=ALL
; RUN: env LV_FOLD_MAX_ROUNDS=0 %opt -passes='lv-fold<conservative>,lv-fold,lv-pipeline' -S %s %unchanged

; TWO: %c = add i32 4, 1
; ALL: ret i32 5
define i32 @three_frontiers() {
  %a = add i32 1, 2
  %b = add i32 %a, 1
  %c = add i32 %b, 1
  ret i32 %c
}
