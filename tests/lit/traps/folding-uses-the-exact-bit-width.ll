; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; Constants wrap and take their sign at their own width, whether that is 1, 33,
; 64 or 128 bits; looking at the low 32 or 64 bits is not enough.
declare void @use1(i1)
declare void @use33(i33)
declare void @use64(i64)
declare void @use128(i128)

; CHECK-LABEL: @constants(
; CHECK: call void @use1(i1 {{%[^ ,)]+|true}})
; CHECK: call void @use33(i33 {{%[^ ,)]+|-2147483648}})
; CHECK: call void @use64(i64 {{%[^ ,)]+|9223372036854775807}})
; CHECK: call void @use128(i128 {{%[^ ,)]+|18446744073709551616}})
define void @constants() {
  %a = icmp slt i1 true, false
  call void @use1(i1 %a)
  %top = add i33 4294967295, 1
  %b = ashr i33 %top, 1
  call void @use33(i33 %b)
  %c = udiv i64 -1, 2
  call void @use64(i64 %c)
  %d = mul i128 4294967296, 4294967296
  call void @use128(i128 %d)
  ret void
}

; CHECK-LABEL: @near_identities(
; CHECK-SAME: i64 [[X:%[^ ,)]+]], i128 [[Y:%[^ ,)]+]])
; CHECK-NOT: @use64(i64 [[X]])
; CHECK-NOT: @use128(i128 [[Y]])
; CHECK: ret void
define void @near_identities(i64 %x, i128 %y) {
  %a = and i64 %x, 4294967295
  call void @use64(i64 %a)
  %b = add i128 %y, 18446744073709551616
  call void @use128(i128 %b)
  ret void
}
