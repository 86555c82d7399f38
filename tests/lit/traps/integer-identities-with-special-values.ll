; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; An undef operand does not make the result undef when some bits are fixed,
; and x-x, x/x and x%x each have exactly one allowed constant.
declare void @use(i32)

; CHECK-LABEL: @undef_operand(
; CHECK: call void @use(i32 {{%[^ ,)]+|0}})
; CHECK: call void @use(i32 {{%[^ ,)]+|-?[0-9]*[02468]}})
; CHECK: call void @use(i32 {{%[^ ,)]+|-1}})
define void @undef_operand() {
  %zero = mul i32 undef, 0
  call void @use(i32 %zero)
  %even = mul i32 undef, 2
  call void @use(i32 %even)
  %ones = or i32 undef, -1
  call void @use(i32 %ones)
  ret void
}

; CHECK-LABEL: @same_operand(
; CHECK: call void @use(i32 {{%[^ ,)]+|0}})
; CHECK: call void @use(i32 {{%[^ ,)]+|1}})
; CHECK: call void @use(i32 {{%[^ ,)]+|0}})
define void @same_operand(i32 %x) {
  %diff = sub i32 %x, %x
  call void @use(i32 %diff)
  %quot = sdiv i32 %x, %x
  call void @use(i32 %quot)
  %rem = srem i32 %x, %x
  call void @use(i32 %rem)
  ret void
}
