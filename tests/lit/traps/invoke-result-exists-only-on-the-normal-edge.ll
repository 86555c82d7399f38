; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<conservative;hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>,lv-dce,lv-cfg,lv-fold' -S %s | FileCheck %s

; The result of an invoke cannot be reused in its landing pad, and the writes
; of the callee are visible there.
declare i32 @personality(...)
declare i32 @calculate(i32) memory(none)
declare void @may_write()
declare void @use(i32)

; CHECK-LABEL: @repeated_in_pad(
; CHECK: landingpad
; CHECK: call i32 @calculate(
define i32 @repeated_in_pad(i32 %x) personality ptr @personality {
  %a = invoke i32 @calculate(i32 %x) to label %normal unwind label %pad
normal:
  ret i32 %a
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  %b = call i32 @calculate(i32 %x)
  call void @use(i32 %b)
  ret i32 0
}

; CHECK-LABEL: @memory_in_pad(
; CHECK: landingpad
; CHECK: call void @use(i32 %
define void @memory_in_pad(ptr %p) personality ptr @personality {
  store i32 1, ptr %p
  invoke void @may_write() to label %normal unwind label %pad
normal:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  %v = load i32, ptr %p
  call void @use(i32 %v)
  resume { ptr, i32 } %e
}
