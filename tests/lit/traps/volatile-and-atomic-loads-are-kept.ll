; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; Volatile loads are never merged, forwarded or dropped. An acquire load is a
; barrier for other loads, and a polling atomic load runs on every iteration.
declare void @pair(i32, i32)

; CHECK-LABEL: @volatile_loads(
; CHECK: store i32 3
; CHECK-COUNT-3: load volatile i32
; CHECK: call void @pair(i32 %{{[^,]+}}, i32 %
define void @volatile_loads(ptr %p) {
  store i32 3, ptr %p
  %a = load volatile i32, ptr %p
  %b = load volatile i32, ptr %p
  %unused = load volatile i32, ptr %p
  call void @pair(i32 %a, i32 %b)
  ret void
}

; CHECK-LABEL: @acquire_is_a_barrier(
; CHECK: load atomic i32, {{.*}} acquire
; CHECK: [[B:%[^ ,)]+]] = load i32
; CHECK: call void @pair(i32 {{[^,]+}}, i32 [[B]])
define void @acquire_is_a_barrier(ptr %data, ptr %flag) {
  %a = load i32, ptr %data
  %seen = load atomic i32, ptr %flag acquire, align 4
  %b = load i32, ptr %data
  call void @pair(i32 %a, i32 %b)
  ret void
}

; CHECK-LABEL: @polling(
; CHECK: br {{label|i1}}
; CHECK: load atomic i32, {{.*}} monotonic
define void @polling(ptr %flag) {
  store atomic i32 0, ptr %flag monotonic, align 4
  br label %poll
poll:
  %v = load atomic i32, ptr %flag monotonic, align 4
  %wait = icmp eq i32 %v, 0
  br i1 %wait, label %poll, label %done
done:
  ret void
}
