; RUN: env LV_CSE_BUCKET_LIMIT=2 %opt -passes='lv-cse<conservative;hash-bits=0>' -S %s | FileCheck %s --check-prefix=TWO
; RUN: env LV_CSE_BUCKET_LIMIT=3 %opt -passes='lv-cse<conservative;hash-bits=0>' -S %s | FileCheck %s --check-prefix=ALL
; RUN: env LV_CSE_BUCKET_LIMIT=0 %opt -passes='lv-gvn<conservative>,lv-gvn,lv-pipeline' -S %s %unchanged

declare void @use(...)

; The earliest keys are the ones kept.
; TWO: @use(i32 %a, i32 %b, i32 %c, i32 %a, i32 %b, i32 %c2)
; ALL: @use(i32 %a, i32 %b, i32 %c, i32 %a, i32 %b, i32 %c)
define void @three_keys(i32 %x, i32 %y) {
  %a = add i32 %x, %y
  %b = sub i32 %x, %y
  %c = mul i32 %x, %y
  %c2 = mul i32 %x, %y
  %b2 = sub i32 %x, %y
  %a2 = add i32 %x, %y
  call void (...) @use(i32 %a, i32 %b, i32 %c, i32 %a2, i32 %b2, i32 %c2)
  ret void
}
