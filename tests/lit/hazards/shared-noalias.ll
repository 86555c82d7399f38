; flang marks a dummy `noalias` even when other threads have it, so it may change wherever threads meet.
; RUN: %opt -passes=lv-dse -S %s | FileCheck %s
; RUN: %opt -passes=lv-optimize -S %s | FileCheck %s

declare void @__kmpc_barrier(ptr, i32) nounwind
declare void @omp_set_lock_(ptr)
declare void @barrier_of_a_workgroup() convergent nounwind

; CHECK-LABEL: @acquire(
; CHECK: %v = load i32, ptr %p
define i32 @acquire(ptr noalias %p, ptr %flag) {
  store i32 1, ptr %p
  %seen = load atomic i32, ptr %flag acquire, align 4
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @release(
; CHECK: store i32 1, ptr %p
; CHECK: store atomic
; CHECK: store i32 1, ptr %p
define void @release(ptr noalias %p, ptr %flag) {
  store i32 1, ptr %p
  store atomic i32 1, ptr %flag release, align 4
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @fence(
; CHECK: %v = load i32, ptr %p
define i32 @fence(ptr noalias %p) {
  store i32 1, ptr %p
  fence acq_rel
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @exchanges(
; CHECK: %v = load i32, ptr %p
; CHECK: %w = load i32, ptr %p
define i32 @exchanges(ptr noalias %p, ptr %flag) {
  store i32 1, ptr %p
  %old = atomicrmw add ptr %flag, i32 1 acq_rel
  %v = load i32, ptr %p
  %pair = cmpxchg ptr %flag, i32 0, i32 1 acquire acquire
  %w = load i32, ptr %p
  %sum = add i32 %v, %w
  ret i32 %sum
}

; CHECK-LABEL: @runtimes(
; CHECK-COUNT-3: load i32, ptr %p
define i32 @runtimes(ptr noalias %p, ptr %lock) {
  store i32 1, ptr %p
  call void @__kmpc_barrier(ptr null, i32 0)
  %u = load i32, ptr %p
  call void @omp_set_lock_(ptr %lock)
  %v = load i32, ptr %p
  call void @barrier_of_a_workgroup()
  %w = load i32, ptr %p
  %some = add i32 %u, %v
  %sum = add i32 %some, %w
  ret i32 %sum
}

; CHECK-LABEL: @only_another_thread_writes(
; CHECK-COUNT-2: load i32, ptr %p
define i32 @only_another_thread_writes(ptr noalias readonly %p) {
  %v = load i32, ptr %p
  fence seq_cst
  %w = load i32, ptr %p
  %change = sub i32 %w, %v
  ret i32 %change
}

; No thread can have a variable whose address went nowhere.
; CHECK-LABEL: @own_variable(
; CHECK: ret i32 1
define i32 @own_variable() {
  %p = alloca i32
  store i32 1, ptr %p
  fence seq_cst
  %v = load i32, ptr %p
  ret i32 %v
}
