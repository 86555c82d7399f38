; RUN: %opt -passes=lv-gvn -S %s | FileCheck %s
; RUN: %opt -passes='lv-pipeline<hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes=lv-cse -S %s | FileCheck %s --check-prefix=BLOCK

declare void @use(...)
declare i32 @reads(ptr) memory(read)
declare i1 @again() memory(none)

; BLOCK-LABEL: @repeated(
; BLOCK: @use(i32 %a, i32 %a, i32 %read)
; CHECK-LABEL: @repeated(
; CHECK: @use(i32 %a, i32 %a, i32 %read)
define void @repeated(ptr %p) {
  %a = load i32, ptr %p
  %read = call i32 @reads(ptr %p)
  %b = load i32, ptr %p
  call void (...) @use(i32 %a, i32 %b, i32 %read)
  ret void
}

; BLOCK-LABEL: @just_stored(
; BLOCK: ret i32 %y
; CHECK-LABEL: @just_stored(
; CHECK: ret i32 %y
define i32 @just_stored(ptr %p, i32 %x, i32 %y) {
  store i32 %x, ptr %p
  store i32 %y, ptr %p
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @past_a_diamond_that_writes_nothing(
; CHECK: ret i32 %x
define i32 @past_a_diamond_that_writes_nothing(ptr %p, i32 %x, i1 %c) {
  store i32 %x, ptr %p
  br i1 %c, label %side, label %join
side:
  %read = call i32 @reads(ptr %p)
  br label %join
join:
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @written_later_in_the_loop(
; CHECK: loop:
; CHECK-NEXT: load i32
define void @written_later_in_the_loop(ptr %p) {
  store i32 0, ptr %p
  br label %loop
loop:
  %v = load i32, ptr %p
  %next = add i32 %v, 1
  store i32 %next, ptr %p
  %more = call i1 @again()
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @overlap_by_one_byte(
; CHECK: ret i32 %v
define i32 @overlap_by_one_byte(ptr %p, i32 %x) {
  %at4 = getelementptr inbounds i8, ptr %p, i64 4
  %at1 = getelementptr inbounds i8, ptr %p, i64 1
  %at7 = getelementptr inbounds i8, ptr %p, i64 7
  store i32 %x, ptr %at4
  store i32 0, ptr %at1, align 1
  %first = load i32, ptr %at4
  store i8 0, ptr %at7
  %v = load i32, ptr %at4
  ret i32 %v
}
