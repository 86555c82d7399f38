; With every hash equal, only the proof of equality keeps these pairs apart.
; RUN: %opt -passes='lv-cse<conservative;hash-bits=0>' -S %s %unchanged
; RUN: %opt -passes='lv-gvn<conservative;hash-bits=0>' -S %s %unchanged
; RUN: %opt -passes='lv-pipeline<hash-bits=0>' -S %s %unchanged

declare void @use(...)

define void @gep_types(ptr %p, i64 %i) {
  %a = getelementptr i16, ptr %p, i64 %i
  %b = getelementptr i32, ptr %p, i64 %i
  %c = getelementptr { i8, i32 }, ptr %p, i64 %i, i32 1
  %d = getelementptr <{ i8, i32 }>, ptr %p, i64 %i, i32 1
  call void (...) @use(ptr %a, ptr %b, ptr %c, ptr %d)
  ret void
}

define void @predicates(i32 %x, i32 %y, float %f, float %g) {
  %a = icmp ult i32 %x, %y
  %b = icmp slt i32 %x, %y
  %c = icmp ule i32 %x, %y
  %d = icmp ugt i32 %x, %y
  %e = fcmp olt float %f, %g
  %h = fcmp ult float %f, %g
  %i = fcmp olt float %g, %f
  call void (...) @use(i1 %a, i1 %b, i1 %c, i1 %d, i1 %e, i1 %h, i1 %i)
  ret void
}

define void @indices({ i8, i8 } %s, [2 x [2 x i8]] %grid, i8 %x) {
  %a = extractvalue { i8, i8 } %s, 0
  %b = extractvalue { i8, i8 } %s, 1
  %c = extractvalue [2 x [2 x i8]] %grid, 0, 1
  %d = extractvalue [2 x [2 x i8]] %grid, 1, 0
  %e = extractvalue [2 x [2 x i8]] %grid, 0, 0
  %f = insertvalue [2 x [2 x i8]] %grid, i8 %x, 1, 0
  %g = insertvalue [2 x [2 x i8]] %grid, i8 %x, 1, 1
  call void (...) @use(i8 %a, i8 %b, i8 %c, i8 %d, i8 %e, [2 x [2 x i8]] %f, [2 x [2 x i8]] %g)
  ret void
}

define void @masks(<2 x i8> %v, <2 x i8> %w) {
  %a = shufflevector <2 x i8> %v, <2 x i8> %w, <2 x i32> <i32 0, i32 2>
  %b = shufflevector <2 x i8> %v, <2 x i8> %w, <2 x i32> <i32 0, i32 3>
  %c = shufflevector <2 x i8> %v, <2 x i8> %w, <2 x i32> <i32 0, i32 poison>
  call void (...) @use(<2 x i8> %a, <2 x i8> %b, <2 x i8> %c)
  ret void
}

define void @casts(i8 %x, i32 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %x to i64
  %c = sext i8 %x to i32
  %d = uitofp i32 %y to float
  %e = sitofp i32 %y to float
  %f = bitcast i32 %y to float
  %g = sitofp i32 %y to double
  call void (...) @use(i32 %a, i64 %b, i32 %c, float %d, float %e, float %f, double %g)
  ret void
}

define void @operands(i64 %x, i64 %y, i128 %wide, i1 %c, double %f) {
  %a = sub i64 %x, %y
  %b = sub i64 %y, %x
  %low = add i64 %x, 1
  %high = add i64 %x, 4294967297
  %d = add i128 %wide, 1
  %e = add i128 %wide, 18446744073709551617
  %g = select i1 %c, i64 %x, i64 %y
  %h = select i1 %c, i64 %y, i64 %x
  %zero = fmul double %f, 0.0
  %minus_zero = fmul double %f, -0.0
  call void (...) @use(i64 %a, i64 %b, i64 %low, i64 %high, i128 %d, i128 %e, i64 %g, i64 %h, double %zero, double %minus_zero)
  ret void
}
