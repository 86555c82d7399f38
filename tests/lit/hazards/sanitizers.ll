; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s

; A fuzzer learns from which way a branch went.
; CHECK-LABEL: @fuzzing(
; CHECK: br i1 %c
define i32 @fuzzing(i1 %c, i32 %x) optforfuzzing {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %v = phi i32 [ 0, %entry ], [ %x, %side ]
  ret i32 %v
}

; MemorySanitizer reports a branch on an uninitialized value, and lets a select pass.
; CHECK-LABEL: @memory(
; CHECK: br i1 %c
define i32 @memory(i1 %c, i32 %x) sanitize_memory {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %v = phi i32 [ 0, %entry ], [ %x, %side ]
  ret i32 %v
}

; A load run early could be reported as a race or an overflow that the program does not have.
; CHECK-LABEL: @thread_and_address(
; CHECK: br i1 %c
; CHECK: load i32
define i32 @thread_and_address(i1 %c, ptr align 4 dereferenceable(4) %p) sanitize_thread sanitize_address {
entry:
  br i1 %c, label %side, label %join
side:
  %loaded = load i32, ptr %p
  br label %join
join:
  %v = phi i32 [ 0, %entry ], [ %loaded, %side ]
  ret i32 %v
}

; The check of the program's own load must not be lost with it.
; CHECK-LABEL: @exempt_load_first(
; CHECK: load i32, ptr %p, align 4{{$}}
define i32 @exempt_load_first(ptr %p) sanitize_address {
  %exempt = load i32, ptr %p, align 4, !nosanitize !{}
  %checked = load i32, ptr %p, align 4
  %sum = add i32 %exempt, %checked
  ret i32 %sum
}
