; RUN: %opt -passes='lv-gvn<conservative>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-cse<conservative>' -S %s %unchanged

declare void @use(i32)

; CHECK-LABEL: @dominated(
; CHECK: side:
; CHECK-NEXT: @use(i32 %first)
; CHECK: join:
; CHECK-NEXT: ret i32 %first
define i32 @dominated(i32 %a, i32 %b, i1 %c) {
  %first = udiv i32 %a, %b
  br i1 %c, label %side, label %join
side:
  %second = udiv i32 %a, %b
  call void @use(i32 %second)
  br label %join
join:
  %third = udiv i32 %a, %b
  ret i32 %third
}

; CHECK-LABEL: @a_later_leader(
; CHECK: %early = mul
; CHECK: %late = mul
; CHECK: ret i32 %late
define i32 @a_later_leader(i32 %a, i1 %c) {
  br i1 %c, label %side, label %join
side:
  %early = mul i32 %a, %a
  call void @use(i32 %early)
  br label %join
join:
  %late = mul i32 %a, %a
  br label %end
end:
  %last = mul i32 %a, %a
  ret i32 %last
}

; CHECK-LABEL: @dominator_is_laid_out_last(
; CHECK: ret i32 %first
define i32 @dominator_is_laid_out_last(i32 %a) {
  br label %top
end:
  %second = xor i32 %a, 1
  ret i32 %second
top:
  %first = xor i32 %a, 1
  br label %end
}

; The branch stays, so %side does not dominate %join.
; CHECK-LABEL: @edge_that_is_never_taken(
; CHECK: ret i32 %second
define i32 @edge_that_is_never_taken(i32 %a) {
  br i1 true, label %side, label %join
side:
  %first = xor i32 %a, 1
  br label %join
join:
  %second = xor i32 %a, 1
  ret i32 %second
}

; CHECK-LABEL: @irreducible(
; CHECK: @use(i32 %north.value)
; CHECK: @use(i32 %south.value)
define void @irreducible(i32 %a, i1 %c) {
  br i1 %c, label %north, label %south
north:
  %north.value = xor i32 %a, 1
  call void @use(i32 %north.value)
  br label %south
south:
  %south.value = xor i32 %a, 1
  call void @use(i32 %south.value)
  br label %north
}
