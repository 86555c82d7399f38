; RUN: %opt -passes=lv-cse -S %s | FileCheck %s
; RUN: %opt -passes='lv-gvn<hash-bits=0>' -S %s | FileCheck %s
; RUN: %opt -passes=lv-pipeline -S %s | FileCheck %s

declare void @use(...)
declare void @effect()
declare i32 @pure(i32) memory(none) nounwind willreturn

; CHECK-LABEL: @flags_are_intersected(
; CHECK-NEXT: %sum = add nsw i32
; CHECK-NEXT: %gep = getelementptr nusw i8
; CHECK-NEXT: %product = fmul nnan double
; CHECK-NEXT: %less = icmp ult
; CHECK-NEXT: @use(i32 %sum, i32 %sum, ptr %gep, ptr %gep, double %product, double %product, i1 %less, i1 %less)
define void @flags_are_intersected(i32 %x, ptr %p, double %f) {
  %sum = add nuw nsw i32 %x, 1
  %sum2 = add nsw i32 1, %x
  %gep = getelementptr inbounds nuw i8, ptr %p, i32 %x
  %gep2 = getelementptr nusw i8, ptr %p, i32 %x
  %product = fmul nnan ninf nsz double %f, %f
  %product2 = fmul nnan reassoc double %f, %f
  %less = icmp samesign ult i32 %x, 9
  %less2 = icmp ult i32 %x, 9
  call void (...) @use(i32 %sum, i32 %sum2, ptr %gep, ptr %gep2, double %product, double %product2, i1 %less, i1 %less2)
  ret void
}

; CHECK-LABEL: @metadata_is_intersected(
; CHECK-NEXT: %a = fdiv float %x, 3.000000e+00{{$}}
; CHECK-NEXT: @use(float %a, float %a)
define void @metadata_is_intersected(float %x) {
  %a = fdiv float %x, 3.0, !fpmath !{float 2.5}
  %b = fdiv float %x, 3.0
  call void (...) @use(float %a, float %b)
  ret void
}

; CHECK-LABEL: @calls_and_their_attributes(
; CHECK-NEXT: %a = call i32 @pure(i32 %x)
; CHECK-NEXT: @use(i32 %a, i32 %a)
define void @calls_and_their_attributes(i32 %x) {
  %a = call range(i32 0, 9) i32 @pure(i32 range(i32 0, 5) %x)
  %b = call i32 @pure(i32 %x)
  call void (...) @use(i32 %a, i32 %b)
  ret void
}

; CHECK-LABEL: @swapped_predicates(
; CHECK: @use(i1 %a, i1 %a, i1 %c, i1 %c)
define void @swapped_predicates(i32 %x, i32 %y) {
  %a = icmp slt i32 %x, %y
  %b = icmp sgt i32 %y, %x
  %c = icmp uge i32 %x, %y
  %d = icmp ule i32 %y, %x
  call void (...) @use(i1 %a, i1 %b, i1 %c, i1 %d)
  ret void
}

; CHECK-LABEL: @commutative_intrinsic(
; CHECK: @use(i32 %a, i32 %a)
define void @commutative_intrinsic(i32 %x, i32 %y) {
  %a = call i32 @llvm.smax.i32(i32 %x, i32 %y)
  %b = call i32 @llvm.smax.i32(i32 %y, i32 %x)
  call void (...) @use(i32 %a, i32 %b)
  ret void
}

; CHECK-LABEL: @trivial_and_duplicate_phis(
; CHECK: @use(i32 %x, i32 %a, i32 %a)
define void @trivial_and_duplicate_phis(i32 %x, i32 %y, i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  call void @effect()
  br label %join
join:
  %trivial = phi i32 [ %x, %entry ], [ %x, %side ]
  %a = phi i32 [ %x, %entry ], [ %y, %side ]
  %b = phi i32 [ %y, %side ], [ %x, %entry ]
  call void (...) @use(i32 %trivial, i32 %a, i32 %b)
  ret void
}

; CHECK-LABEL: @phi_of_itself(
; CHECK: @use(i32 %x)
define void @phi_of_itself(i32 %x) {
entry:
  br label %loop
loop:
  %same = phi i32 [ %x, %entry ], [ %same, %loop ]
  call void (...) @use(i32 %same)
  br label %loop
}
