; RUN: %opt -passes='lv-fold<conservative>' -S %s %unchanged

@g = global i32 0
declare void @use(...)
declare i8 @llvm.umax.i8(i8, i8)

define void @shifts_by_the_width_or_more() {
  %a = shl i8 1, 8
  %b = lshr i32 1, 33
  %c = ashr i64 1, -1
  call void (...) @use(i8 %a, i32 %b, i64 %c)
  ret void
}

define void @undefined_divisions() {
  %a = udiv i8 1, 0
  %b = sdiv i8 1, 0
  %c = urem i64 1, 0
  %d = srem i64 1, 0
  %e = sdiv i8 -128, -1
  %f = srem i64 -9223372036854775808, -1
  %g = sdiv i1 true, true
  call void (...) @use(i8 %a, i8 %b, i64 %c, i64 %d, i8 %e, i64 %f, i1 %g)
  ret void
}

define void @flags() {
  %a = add nsw i8 1, 2
  %b = mul nuw i8 1, 2
  %c = lshr exact i8 4, 1
  %d = or disjoint i8 1, 2
  %e = icmp samesign ult i8 1, 2
  call void (...) @use(i8 %a, i8 %b, i8 %c, i8 %d, i1 %e)
  ret void
}

define void @undef_and_poison() {
  %a = and i8 undef, 0
  %b = add i8 poison, 1
  call void (...) @use(i8 %a, i8 %b)
  ret void
}

define void @other_types() {
  %vector = add <2 x i8> <i8 1, i8 2>, <i8 3, i8 4>
  %splat = add <2 x i8> splat (i8 1), splat (i8 2)
  %float = fadd double 1.0, 2.0
  %null = icmp eq ptr null, null
  %global = icmp eq ptr @g, null
  %wide = add i65 1, 2
  %wide_compare = icmp ult i128 1, 2
  call void (...) @use(<2 x i8> %vector, <2 x i8> %splat, double %float, i1 %null, i1 %global, i65 %wide, i1 %wide_compare)
  ret void
}

define void @casts() {
  %a = zext i8 1 to i32
  %b = sext i8 -1 to i32
  %c = trunc i32 300 to i8
  call void (...) @use(i32 %a, i32 %b, i8 %c)
  ret void
}

define void @work_of_the_full_level(i8 %x, i1 %c) {
entry:
  %identity = add i8 %x, 0
  %choice = select i1 true, i8 1, i8 2
  %intrinsic = call i8 @llvm.umax.i8(i8 1, i8 2)
  br label %next
next:
  %phi = phi i8 [ 1, %entry ]
  %after = add i8 %phi, 1
  call void (...) @use(i8 %identity, i8 %choice, i8 %intrinsic, i8 %after)
  ret void
}
