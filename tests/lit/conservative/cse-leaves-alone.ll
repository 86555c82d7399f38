; RUN: %opt -passes='lv-cse<conservative>' -S %s %unchanged
; RUN: %opt -passes='lv-gvn<conservative;hash-bits=0>' -S %s %unchanged

declare void @use(...)
declare i32 @pure(i32) memory(none) nounwind willreturn

define void @phis(i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %a = phi i32 [ 1, %entry ], [ 2, %side ]
  %b = phi i32 [ 1, %entry ], [ 2, %side ]
  call void (...) @use(i32 %a, i32 %b)
  ret void
}

define void @freeze_memory_and_calls(i32 %x, ptr %p) {
  %slot = alloca i32
  %slot2 = alloca i32
  %frozen = freeze i32 %x
  %frozen2 = freeze i32 %x
  %load = load i32, ptr %p
  %load2 = load i32, ptr %p
  %call = call i32 @pure(i32 %x)
  %call2 = call i32 @pure(i32 %x)
  call void (...) @use(ptr %slot2, i32 %frozen2, i32 %load2, i32 %call2)
  ret void
}

define void @flags(i32 %x, ptr %p, double %f) {
  %plain = add i32 %x, 1
  %nsw = add nsw i32 %x, 1
  %nsw2 = add nsw i32 %x, 1
  %nuw = mul nuw i32 %x, 3
  %plain_after = mul i32 %x, 3
  %gep = getelementptr inbounds i8, ptr %p, i64 1
  %gep2 = getelementptr inbounds i8, ptr %p, i64 1
  %fast = fmul reassoc double %f, %f
  %fast2 = fmul reassoc double %f, %f
  call void (...) @use(i32 %nsw, i32 %nsw2, i32 %plain_after, ptr %gep2, double %fast2)
  ret void
}

define void @metadata(float %x) {
  %a = fdiv float %x, 3.0, !fpmath !{float 2.5}
  %b = fdiv float %x, 3.0, !fpmath !{float 2.5}
  %c = fdiv float %x, 3.0
  call void (...) @use(float %b, float %c)
  ret void
}

define void @swapped_predicates(i32 %a, i32 %b) {
  %less = icmp slt i32 %a, %b
  %greater = icmp sgt i32 %b, %a
  call void (...) @use(i1 %less, i1 %greater)
  ret void
}
