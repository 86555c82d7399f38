; RUN: %opt -passes=lv-fold,lv-cse,lv-gvn,lv-cfg,lv-dce,lv-pipeline -S %s %unchanged
; RUN: env LV_CONSERVATIVE=1 %opt -passes='function(lv-fold,lv-cse,lv-gvn,lv-cfg,lv-dce,lv-pipeline)' -S %s %unchanged

declare void @no_body()

define i32 @untouched(i32 %x) noinline optnone {
  %five = add i32 2, 3
  %a = mul i32 %x, %five
  %b = mul i32 %x, %five
  %dead = xor i32 %a, %b
  br i1 true, label %yes, label %no
yes:
  ret i32 %b
no:
  ret i32 0
}
