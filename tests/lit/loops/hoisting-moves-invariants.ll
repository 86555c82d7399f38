; RUN: %opt -passes=lv-hoist -S %s -o %t && %judged
; RUN: FileCheck %s < %t

declare void @see(...) nounwind memory(inaccessiblemem: readwrite)
declare i1 @again() nounwind memory(inaccessiblemem: readwrite)

; CHECK-LABEL: @arithmetic(
; CHECK: mul nsw
; CHECK-NEXT: sdiv
; CHECK-NEXT: call i32 @llvm.umin
; CHECK-NEXT: br label %loop
define void @arithmetic(i32 %x) {
entry:
  br label %loop
loop:
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  %square = mul nsw i32 %x, %x
  %third = sdiv i32 %square, 3
  %least = call noundef i32 @llvm.umin.i32(i32 %third, i32 %x)
  call void (...) @see(i32 %least)
  br label %loop
done:
  ret void
}

; CHECK-LABEL: @sure_to_run(
; CHECK: load
; CHECK-NEXT: udiv
; CHECK-NEXT: br label %loop
define void @sure_to_run(ptr %p, ptr noalias %q, i32 %x) {
entry:
  br label %loop
loop:
  %value = load i32, ptr %p
  %part = udiv i32 %value, %x
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  store i32 %part, ptr %q
  br label %loop
done:
  ret void
}

; CHECK-LABEL: @readable(
; CHECK: load i32, ptr %field, align 4{{$}}
; CHECK-NEXT: br label %loop
define void @readable(ptr noundef align 4 dereferenceable(8) %p) {
entry:
  br label %loop
loop:
  %more = call i1 @again()
  br i1 %more, label %body, label %done
body:
  %field = getelementptr i8, ptr %p, i64 4
  %value = load i32, ptr %field, align 4, !noundef !{}
  store i32 %value, ptr %p
  br label %loop
done:
  ret void
}

; CHECK-LABEL: @gets_a_preheader(
; CHECK: %[[FIRST:.*]] = phi i32 [ {{[01]}},
; CHECK-NEXT: %square = mul
; CHECK-NEXT: br label %loop
define i32 @gets_a_preheader(i2 noundef %way, i32 %x) {
entry:
  switch i2 %way, label %done [ i2 0, label %loop  i2 1, label %loop  i2 2, label %side ]
side:
  br label %loop
loop:
  %total = phi i32 [ 0, %entry ], [ 0, %entry ], [ 1, %side ], [ %added, %loop ]
  %square = mul i32 %x, %x
  %added = add i32 %total, %square
  %more = call i1 @again()
  br i1 %more, label %loop, label %done
done:
  %result = phi i32 [ 0, %entry ], [ %added, %loop ]
  ret i32 %result
}
